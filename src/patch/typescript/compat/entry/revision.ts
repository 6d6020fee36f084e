/** Whether a message names its revision, as requests do from 2026-07-28 on. */
export function namesRevision(message: unknown): boolean {
  type Message = { params?: { _meta?: Record<string, unknown> } };
  const meta = (message as Message | undefined)?.params?._meta;
  return meta?.["io.modelcontextprotocol/protocolVersion"] !== undefined;
}
