import type { McpServer } from "@modelcontextprotocol/server";
import type { ToolCallback } from "./mcp-compat.js";
import { z, type ZodRawShape } from "zod";
import { zod3 } from "./mcp-compat.js";

interface Definition<Args extends ZodRawShape> {
  name: string;
  description: string;
  schema: Args;
  handler: ToolCallback<Args>;
}

function add<Args extends ZodRawShape>(server: McpServer, tool: Definition<Args>) {
  server.registerTool(tool.name, {
    description: tool.description,
    inputSchema: zod3(tool.schema)
  }, tool.handler);
}

const reply = (text: string) => ({ content: [{ type: "text" as const, text }] });
const table = [
  { name: "bend", schema: { degrees: z.number() }, handler: ({ degrees }: { degrees: number }) => reply(degrees.toFixed()) },
  { name: "etch", schema: { words: z.string() }, handler: ({ words }: { words: string }) => reply(words.trim()) },
] as const;

export function addTools(server: McpServer) {
  table.forEach((tool) => server.registerTool(tool.name, { inputSchema: zod3(tool.schema) }, tool.handler));
  add(server, {
    name: "stamp",
    description: "Stamps a mark",
    schema: { mark: z.string().min(1) },
    handler: async ({ mark }) => ({ content: [{ type: "text", text: mark.repeat(2) }] }),
  });
}
