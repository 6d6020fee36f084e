import { namesRevision } from "./revision.js";

/** Whether an HTTP request is of revision 2026-07-28 or later, which has no `initialize` and no session. */
export function isModernRequest(request: { method?: string | undefined; headers: object }, body?: unknown): boolean {
  const { headers } = request;
  const name = "mcp-protocol-version";
  const version: unknown = headers instanceof Headers ? headers.get(name) : Reflect.get(headers, name);
  const initializes = (body as { method?: unknown } | undefined)?.method === "initialize";
  const announced = typeof version === "string" && version >= "2026-07-28" && !initializes;
  return request.method === "POST" && (announced || namesRevision(body));
}
