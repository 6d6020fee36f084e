import type { McpServer, Server, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { attach } from "./attach.js";
import { coreOf } from "./core.js";
import { namesRevision } from "./revision.js";

/**
 * Like `server.connect(transport)`, for clients of every revision. An older client is served by
 * that plain connection; one that opens with a 2026-07-28 message is handed to `serveStdio`.
 */
export async function connectStdio(server: McpServer | Server, transport: Transport): Promise<void> {
  const observe = transport.onmessage;
  const detach = await attach(server, transport);
  const serveLegacy = transport.onmessage;
  const modern: Transport = {
    start: () => Promise.resolve(),
    send: (message, options) => transport.send(message, options),
    close: () => transport.close(),
  };
  const reuse = (era: string): McpServer | Server => {
    // A client may try discovery and then fall back to `initialize`. The SDK expects a new server
    // for that; there is only this one, so reset it. The field is protected, not public API: to do
    // without it, build the server in a function and pass that to `serveStdio`.
    if (era === "legacy") Reflect.set(coreOf(server), "_negotiatedProtocolVersion", undefined);
    return server;
  };
  let opened = false;
  transport.onmessage = (message, extra) => {
    if (!opened && namesRevision(message)) {
      detach();
      serveStdio(({ era }) => reuse(era), { transport: modern });
    }
    opened = true;
    if (!modern.onmessage) return serveLegacy?.(message, extra);
    observe?.(message, extra);
    modern.onmessage(message, extra);
  };
}
