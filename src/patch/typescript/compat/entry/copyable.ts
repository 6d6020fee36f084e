import { coreOf, type AnyServer } from "./core.js";

const copiers = new WeakMap<object, () => AnyServer>();

/**
 * Like `new Kind(...args)`, and notes what is registered on the server, for `copyOf`. To do without
 * the two, build the server and register on it in one function, and call that for each connection.
 */
export function copyable<Args extends unknown[], T extends AnyServer>(
  Kind: new (...args: Args) => T,
  ...args: Args
): T {
  const methods = ["registerTool", "registerPrompt", "registerResource", "registerCapabilities", "update"];
  methods.push("setRequestHandler", "removeRequestHandler", "setNotificationHandler", "removeNotificationHandler");
  methods.push("tool", "prompt", "resource", "use");
  const calls: { target: object; name: string; values: unknown[]; result: unknown }[] = [];
  let depth = 0;
  const watch = (target: object): void => {
    for (const name of methods) {
      const method: unknown = Reflect.get(target, name);
      if (typeof method !== "function") continue;
      const apply = (_method: unknown, _self: unknown, values: unknown[]): unknown => {
        depth += 1;
        try {
          const result: unknown = Reflect.apply(method, target, values);
          // The SDK's own calls happen again by themselves.
          if (depth === 1) calls.push({ target, name, values, result });
          if (result instanceof Object) watch(result);
          return result;
        } finally {
          depth -= 1;
        }
      };
      // A proxy keeps the method's own properties, such as those of a test's spy.
      Reflect.set(target, name, new Proxy(method, { apply }));
    }
  };
  const original = new Kind(...args);
  // A test's stand-in for the server may have no inner one.
  const core = (coreOf(original) as AnyServer | undefined) ?? original;
  new Set<object>([original, core]).forEach(watch);
  const makeCopy = (): T => {
    const copy = new Kind(...args);
    const twins = new Map<unknown, object>().set(original, copy).set(core, coreOf(copy));
    for (const { target, name, values, result } of calls) {
      const twin = twins.get(target) as Partial<Record<string, (...values: unknown[]) => object | undefined>>;
      twins.set(result, twin[name]?.(...values) ?? {});
    }
    const { onerror, oninitialized, fallbackRequestHandler, fallbackNotificationHandler } = coreOf(core);
    Object.assign(coreOf(copy), { onerror, oninitialized, fallbackRequestHandler, fallbackNotificationHandler });
    return copy;
  };
  copiers.set(original, makeCopy).set(core, makeCopy);
  return original;
}

/** A new server with the same handlers, and so the same state. One server holds only one connection. */
export function copyOf(server: AnyServer): AnyServer {
  // A plain object is a test's stand-in, and holds no connection.
  if (server.constructor === Object) return server;
  const makeCopy = copiers.get(server);
  if (!makeCopy) throw new Error("Only a server that was made by copyable() can be copied");
  return makeCopy();
}
