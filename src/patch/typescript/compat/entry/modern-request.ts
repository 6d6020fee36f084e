import { namesRevision } from "./revision.js";

/** Whether a request is of 2026-07-28 or later, and so has no session. */
export function isModernRequest(request: { method?: string | undefined; headers: object }, body?: unknown): boolean {
  const name = "mcp-protocol-version";
  const headers = request.headers as Headers | Record<string, string>;
  const sent = headers instanceof Headers ? headers.get(name) : headers[name];
  const { method } = (body ?? {}) as { method?: unknown };
  const isNew = (sent ?? "") >= "2026-07-28" && method !== "initialize";
  return request.method === "POST" && (isNew || namesRevision(body));
}
