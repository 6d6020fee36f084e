import { namesRevision } from "./revision.js";

/** Whether a request is of 2026-07-28 or later, and so has no session. */
export function isModernRequest(request: { method?: string | undefined; headers: object }, body?: unknown): boolean {
  const name = "mcp-protocol-version";
  const headers = request.headers as Headers | Record<string, unknown>;
  const sent = headers instanceof Headers ? headers.get(name) : headers[name];
  const isNew = typeof sent === "string" && sent >= "2026-07-28";
  const { method } = (body ?? {}) as { method?: unknown };
  if (request.method !== "POST") return false;
  return namesRevision(body) || (isNew && method !== "initialize");
}
