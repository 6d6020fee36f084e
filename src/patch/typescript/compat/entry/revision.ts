import { PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";

/** Whether a message names its protocol revision, as every request does from 2026-07-28 on. */
export function namesRevision(message: unknown): boolean {
  const meta = (message as { params?: { _meta?: Record<string, unknown> } } | undefined)?.params?._meta;
  return meta?.[PROTOCOL_VERSION_META_KEY] !== undefined;
}
