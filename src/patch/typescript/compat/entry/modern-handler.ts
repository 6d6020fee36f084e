import { createMcpHandler, type CreateMcpHandlerOptions, type McpHttpHandler } from "@modelcontextprotocol/server";
import type { McpServer, Server, Transport } from "@modelcontextprotocol/server";
import { coreOf } from "./core.js";

/** What a transport's options ask of 2026-07-28 requests, which do not pass through the transport. */
interface ModernSettings {
  options: CreateMcpHandlerOptions;
  refuse: (request: Request) => Response | undefined;
  hasSession: boolean;
  another: () => Transport;
}

export const modernSettings = new WeakMap<Transport, ModernSettings>();

/** A handler that takes an attached server off its transport, and lets it answer one 2026-07-28 request. */
export function modernHandler(
  server: McpServer | Server,
  transport: Transport,
  attached: Promise<() => void>,
): McpHttpHandler["fetch"] {
  return async (request, extra) => {
    const settings = modernSettings.get(transport);
    const handler = createMcpHandler(() => server, { ...settings?.options, legacy: "reject" });
    const detach = await attached;
    detach();
    const response = settings?.refuse(request) ?? (await handler.fetch(request, extra));
    const core = coreOf(server);
    // No session follows, so the transport closes as soon as the reply is complete. What the
    // server sends after that is dropped; without a connection it would throw.
    const done = (): Promise<void> => Promise.resolve();
    const finish = async (): Promise<void> => {
      await transport.close();
      await core.connect({ start: done, send: done, close: done });
    };
    if (core.transport) core.onclose = () => void finish().catch(done);
    else await finish();
    return response;
  };
}
