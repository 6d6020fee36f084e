import { createMcpHandler, type McpHttpHandler, type McpServer } from "@modelcontextprotocol/server";

/** Answers one 2026-07-28 request. Give it a new server each time. */
export function modernResponse(server: McpServer | McpServer["server"], request: Request, extra: Parameters<McpHttpHandler["fetch"]>[1] = {}, responseMode: "auto" | "json" | "sse" = "auto"): Promise<Response> {
  // The empty logger spares a warning about the JSON mode on every request.
  const options = { legacy: "reject", responseMode, logger: {} } as const;
  return createMcpHandler(() => server, options).fetch(request, extra);
}
