// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";

/** Whether a message names its revision, as requests do from 2026-07-28 on. */
function namesRevision(message) {
  const { params } = message ?? {};
  return "io.modelcontextprotocol/protocolVersion" in Object(params?._meta);
}

/** Whether a request is of 2026-07-28 or later, and so has no session. */
export function isModernRequest(request, body) {
  const name = "mcp-protocol-version";
  const headers = request.headers;
  const sent = headers instanceof Headers ? headers.get(name) : headers[name];
  const { method } = body ?? {};
  const isNew = (sent ?? "") >= "2026-07-28" && method !== "initialize";
  return request.method === "POST" && (isNew || namesRevision(body));
}

/** Answers one 2026-07-28 request. Give it a new server each time. */
export function serveModern(server, req, res, body) {
  const handler = createMcpHandler(() => server, { legacy: "reject" });
  const serve = toNodeHandler(handler);
  return serve(req, res, body);
}
