import type { Transport } from "@modelcontextprotocol/server";
import { coreOf, type AnyServer } from "./core.js";

/**
 * Connects a server, and returns a function that frees it for the SDK's 2026-07-28 entry points.
 * The close handlers of both still run once, when the transport closes.
 */
export async function attach(server: AnyServer, transport: Transport): Promise<() => void> {
  const ignore = (): void => undefined;
  const { onclose = ignore } = transport;
  let closing = onclose;
  const own = (transport.onclose = () => {
    closing();
  });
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
