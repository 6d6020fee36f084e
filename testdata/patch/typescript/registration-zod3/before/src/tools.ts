import type { McpServer, ToolCallback } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z, type ZodRawShape } from "zod";

interface Definition<Args extends ZodRawShape> {
  name: string;
  description: string;
  schema: Args;
  handler: ToolCallback<Args>;
}

function add<Args extends ZodRawShape>(server: McpServer, tool: Definition<Args>) {
  server.tool(tool.name, tool.description, tool.schema, tool.handler);
}

const reply = (text: string) => ({ content: [{ type: "text" as const, text }] });
const table = [
  { name: "bend", schema: { degrees: z.number() }, handler: ({ degrees }: { degrees: number }) => reply(degrees.toFixed()) },
  { name: "etch", schema: { words: z.string() }, handler: ({ words }: { words: string }) => reply(words.trim()) },
] as const;

export function addTools(server: McpServer) {
  table.forEach((tool) => server.tool(tool.name, tool.schema, tool.handler));
  add(server, {
    name: "stamp",
    description: "Stamps a mark",
    schema: { mark: z.string().min(1) },
    handler: async ({ mark }) => ({ content: [{ type: "text", text: mark.repeat(2) }] }),
  });
}
