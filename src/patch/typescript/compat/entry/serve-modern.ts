import type { IncomingMessage, ServerResponse } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, type McpServer } from "@modelcontextprotocol/server";

/** Answers one 2026-07-28 request. Give it a new server each time. */
export function serveModern(server: McpServer | McpServer["server"], req: IncomingMessage, res: ServerResponse, body: unknown): Promise<void> {
  const handler = createMcpHandler(() => server, { legacy: "reject" });
  const serve = toNodeHandler(handler) as (...all: unknown[]) => Promise<void>;
  return serve(req, res, body);
}
