/** Whether a message names its revision, as requests do from 2026-07-28 on. */
export function namesRevision(message: unknown): boolean {
  const { params } = (message ?? {}) as { params?: { _meta?: unknown } };
  return "io.modelcontextprotocol/protocolVersion" in Object(params?._meta);
}
