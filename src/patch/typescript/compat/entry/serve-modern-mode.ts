import type { IncomingMessage, ServerResponse } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, type McpServer } from "@modelcontextprotocol/server";

/** Answers one 2026-07-28 request. Give it a new server each time. */
export function serveModern(server: McpServer | McpServer["server"], req: IncomingMessage, res: ServerResponse, body: unknown, responseMode: "auto" | "json" | "sse" = "auto"): Promise<void> {
  // The empty logger spares a warning about the JSON mode on every request.
  const options = { legacy: "reject", responseMode, logger: {} } as const;
  const serve = toNodeHandler({
    fetch: async (request, extra) => {
      const handler = createMcpHandler(() => server, options);
      const response = await handler.fetch(request, extra);
      // A stream's headers leave at once, so that no proxy gives up on it.
      setImmediate(() => {
        if (!res.writableEnded) res.flushHeaders();
      });
      return response;
    },
  }) as (...all: unknown[]) => Promise<void>;
  return serve(req, res, body);
}
