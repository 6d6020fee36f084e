import { createMcpHandler, type CreateMcpHandlerOptions, type McpHttpHandler, type Transport } from "@modelcontextprotocol/server";
import { attach } from "./attach.js";
import { coreOf, type AnyServer } from "./core.js";

/** What a transport's options ask of 2026-07-28 requests. */
export interface ModernSettings {
  options: CreateMcpHandlerOptions;
  refuse: (request: Request) => Response | undefined;
  hasSession: boolean;
  another: () => Transport;
}

export const modernSettings = new WeakMap<Transport, ModernSettings>();

/** Connects a server, and gives a handler with which it can answer one 2026-07-28 request instead. */
export function modernHandler(server: AnyServer, transport: Transport): [Promise<unknown>, McpHttpHandler["fetch"]] {
  const observe = transport.onmessage;
  const attached = attach(server, transport);
  const serve: McpHttpHandler["fetch"] = async (request, extra = {}) => {
    const settings = modernSettings.get(transport);
    const options = { ...settings?.options, legacy: "reject" } as const;
    const detach = await attached;
    detach();
    let response = settings?.refuse(request);
    if (!response) {
      const { parsedBody, ...about } = extra;
      if (parsedBody) observe?.(parsedBody as never, { ...about, request });
      const handler = createMcpHandler(() => server, options);
      response = await handler.fetch(request, extra);
    }
    // No session follows, so the transport closes with the reply. What the
    // server sends after that is dropped; with no connection it would throw.
    const core = coreOf(server);
    const done = (): Promise<void> => Promise.resolve();
    const finish = async (): Promise<void> => {
      await transport.close();
      await core.connect({ start: done, send: done, close: done });
    };
    if (core.transport) core.onclose = () => void finish().catch(done);
    else await finish();
    return response;
  };
  return [attached, serve];
}
