import type { McpServer } from "@modelcontextprotocol/server";

type Handler = (...args: unknown[]) => unknown;

/** The handlers that are set from now on, by their methods. */
export function noteHandlers(core: McpServer["server"]): Map<unknown, Handler> {
  const handlers = new Map<unknown, Handler>();
  const apply = (set: Handler, self: unknown, args: unknown[]): unknown => {
    handlers.set(args[0], args[1] as Handler);
    return Reflect.apply(set, self, args);
  };
  for (const name of ["setRequestHandler", "setNotificationHandler"]) {
    const set = Reflect.get(core, name) as Handler;
    Reflect.set(core, name, new Proxy(set, { apply }));
  }
  return handlers;
}
