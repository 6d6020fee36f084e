import { createRequire } from "node:module";
import { completable } from "@modelcontextprotocol/sdk/server/completable.js";
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult, Notification, Request, Result } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

const require = createRequire(import.meta.url);
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");

function counted(result: CallToolResult): CallToolResult {
  const fields = Object.keys(result.structuredContent ?? {}).length;
  return { ...result, structuredContent: { ...result.structuredContent, fields, was: result.structuredContent?.depth } };
}

function isConnected(core: Server<Request, Notification, Result>): boolean {
  return core.transport !== undefined;
}

const server = new McpServer({ name: "tides", version: "1.0.0" });
server.registerTool("depth", {}, async () =>
  counted({ content: [], structuredContent: { depth: 4, live: isConnected(server.server) } }),
);
server.registerTool(
  "echo",
  { inputSchema: { metres: z.number() } },
  // @ts-expect-error The handler is shared with a tool that takes text.
  async ({ metres }: { metres: string }) => ({ content: [{ type: "text" as const, text: `${metres}` }] }),
);
const timed = (handler: (given: { unit: string }) => CallToolResult) => handler;
server.registerTool(
  "timed",
  { inputSchema: { metres: z.number() } },
  // @ts-expect-error Neither the wrapper nor the handler is typed for this tool.
  timed((given: { feet: number }) => ({ content: [{ type: "text", text: JSON.stringify(given) }] })),
);
server.registerPrompt(
  "forecast",
  {
    argsSchema: {
      day: completable(z.string(), () => ["today"]),
      port: completable(z.string().optional(), (start) => [`${start}ver`]),
    },
  },
  ({ port }) => ({ messages: [{ role: "user", content: { type: "text", text: `Tides at ${port}` } }] }),
);

await server.connect(new StdioServerTransport());
