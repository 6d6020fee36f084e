import { AsyncLocalStorage } from "node:async_hooks";
import { isInitializeRequest, type McpServer } from "@modelcontextprotocol/server";
import { coreOf, type AnyServer } from "./core.js";
import { copyOf } from "./copyable.js";

const links = new WeakMap<McpServer["server"], { caller: AsyncLocalStorage<McpServer["server"]>; newest?: McpServer["server"] }>();

/**
 * Like `copyOf`, where code speaks to the client through the original server. Inside a handler that
 * reaches the client who called it; anywhere else, the newest client with a session.
 */
export function linkedCopyOf(server: AnyServer): AnyServer {
  const original = coreOf(server);
  const link = links.get(original) ?? { caller: new AsyncLocalStorage<McpServer["server"]>() };
  if (!links.has(original)) {
    const methods = ["notification", "request", "sendLoggingMessage", "getClientCapabilities", "getClientVersion"];
    for (const name of [...methods, "createMessage", "elicitInput", "listRoots", "ping"]) {
      const method = Reflect.get(original, name) as (...values: unknown[]) => unknown;
      Reflect.set(original, name, (...values: unknown[]) => {
        const target = link.caller.getStore() ?? (original.transport ? original : link.newest);
        return method.apply(target ?? original, values);
      });
    }
    links.set(original, link);
  }
  const copy = copyOf(server);
  const core = coreOf(copy);
  const connect = core.connect.bind(core);
  core.connect = async (transport) => {
    await connect(transport);
    const { onmessage } = transport;
    if (!link.newest?.transport) link.newest = core;
    transport.onmessage = (message, extra) => {
      if (isInitializeRequest(message)) link.newest = core;
      link.caller.run(core, () => onmessage?.(message, extra));
    };
  };
  return copy;
}
