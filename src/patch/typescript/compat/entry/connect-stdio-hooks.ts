import type { Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { attach } from "./attach.js";
import { coreOf, type AnyServer } from "./core.js";
import { namesRevision } from "./revision.js";

/**
 * Like `server.connect(transport)`, and serves 2026-07-28 clients too.
 * The handlers on the server and on the transport run for them as well.
 */
export async function connectStdio(server: AnyServer, transport: Transport): Promise<void> {
  const core = coreOf(server);
  const base = Object.getPrototypeOf(core) as object;
  const idle: object = Object.assign({}, core);
  // A method that was replaced on the instance would not act on a copy.
  for (const key in idle) if (key in base) Reflect.deleteProperty(idle, key);
  const observe = transport.onmessage;
  const detach = await attach(server, transport);
  const serveOld = transport.onmessage;
  const open = (target: AnyServer): Transport => {
    const facet: Transport = {
      start: () => Promise.resolve(),
      send: (message, options) => transport.send(message, options),
      close: () => transport.close(),
    };
    serveStdio(() => target, { transport: facet });
    return facet;
  };
  let isOpen = false;
  let modern: Transport | undefined;
  transport.onmessage = (message, extra) => {
    let target = modern;
    if (!isOpen && "id" in message && "method" in message) {
      isOpen = message.method !== "server/discover";
      if (!isOpen) {
        // A copy answers, since the client may yet fall back to `initialize`.
        const copy = { ...idle, onclose: undefined };
        target = open(Object.setPrototypeOf(copy, base) as AnyServer);
      } else if (namesRevision(message)) {
        detach();
        target = modern = open(server);
      }
    }
    if (!target) return serveOld?.(message, extra);
    observe?.(message, extra);
    target.onmessage?.(message, extra);
  };
}
