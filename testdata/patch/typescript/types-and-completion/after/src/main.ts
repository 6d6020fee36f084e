import { completable, McpServer } from "@modelcontextprotocol/server";
import type { Server, CallToolResult } from "@modelcontextprotocol/server";
import { z } from "zod";

import { serveStdio } from "@modelcontextprotocol/server/stdio";

function counted(result: CallToolResult): CallToolResult {
  const fields = Object.keys((result.structuredContent as Record<string, unknown> | undefined) ?? {}).length;
  return { ...result, structuredContent: { ...(result.structuredContent as Record<string, unknown>), fields, was: (result.structuredContent as Record<string, unknown> | undefined)?.depth } };
}

function isConnected(core: Server): boolean {
  return core.transport !== undefined;
}

const server = new McpServer({ name: "tides", version: "1.0.0" });
server.registerTool("depth", {}, async () =>
  counted({ content: [], structuredContent: { depth: 4, live: isConnected(server.server) } }),
);
// @ts-expect-error The handler is shared with a tool that takes text.
server.registerTool(
  "echo",
  { inputSchema: z.object({ metres: z.number() }) },
  async ({ metres }: { metres: string }) => ({ content: [{ type: "text" as const, text: `${metres}` }] }),
);
const timed = (handler: (given: { unit: string }) => CallToolResult) => handler;
// @ts-expect-error Neither the wrapper nor the handler is typed for this tool.
server.registerTool("timed", { inputSchema: z.object({ metres: z.number() }) }, timed((given: { feet: number }) => ({ content: [{ type: "text", text: JSON.stringify(given) }] })));
server.registerPrompt(
  "forecast",
  {
    argsSchema: z.object({
      day: completable(z.string(), () => ["today"]),
      port: completable(z.string(), (start) => [`${start}ver`]).optional(),
    }),
  },
  ({ port }) => ({ messages: [{ role: "user", content: { type: "text", text: `Tides at ${port}` } }] }),
);

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server);
serveStdio(() => Object.assign(server.server, pristine));
