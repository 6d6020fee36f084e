import { McpServer, PROTOCOL_VERSION_META_KEY, type Server, type Transport } from "@modelcontextprotocol/server";

/** The protocol-level server, which McpServer wraps. */
export function coreOf(server: McpServer | Server): Server {
  return server instanceof McpServer ? server.server : server;
}

/** Whether a message names its protocol revision, as every request does from 2026-07-28 on. */
export function namesRevision(message: unknown): boolean {
  const request = message as { params?: { _meta?: Record<string, unknown> } } | undefined;
  return request?.params?._meta?.[PROTOCOL_VERSION_META_KEY] !== undefined;
}

/**
 * Connects a server, and returns a function that frees it for the SDK's 2026-07-28 entry points.
 * The close handlers of both still run once, when the transport closes.
 */
export async function attach(server: McpServer | Server, transport: Transport): Promise<() => void> {
  const ignore = (): void => undefined;
  const { onclose = ignore } = transport;
  let closing = onclose;
  const own = (transport.onclose = () => closing());
  const connected = server.connect(transport);
  // A caller that does not wait may replace the handler that the server has just installed.
  const installed = transport.onclose;
  await connected;
  const disconnect = installed === own ? transport.onclose : installed;
  return () => {
    const core = coreOf(server);
    const { onclose: onServerClose = ignore } = core;
    core.onclose = closing = ignore;
    disconnect();
    closing = () => {
      core.onclose = onServerClose;
      onclose();
    };
  };
}
