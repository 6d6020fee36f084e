import { inputRequired, isSpecType, type ListRootsResult } from "@modelcontextprotocol/server";
import { coreOf, type AnyServer } from "../entry/core.js";
import { noteHandlers } from "./handlers.js";
import { CALLS, LISTS, LOOKUPS } from "./track.js";

/**
 * A 2026-07-28 client gives its roots only within a call, and announces no
 * change. So each call asks first, and `listRoots` answers with that list.
 * `oninitialized` and the handler of changes finish before the call goes on.
 */
export function trackRoots<T extends AnyServer>(server: T): T {
  const core = coreOf(server);
  const handlers = noteHandlers(core);
  let hasRoots = false;
  let listed: ListRootsResult | undefined;
  let onAsk: (() => void) | undefined;
  let onAnswer: (() => void) | undefined;
  const asked = new Promise<void>((resolve) => (onAsk = resolve));
  const answered = new Promise<void>((resolve) => (onAnswer = resolve));
  for (const name of ["listRoots", "request"]) {
    const apply = (old: () => unknown, self: unknown, args: { method?: string }[]): unknown => {
      const isForRoots = name !== "request" || args[0]?.method === "roots/list";
      if (!hasRoots || !isForRoots) return Reflect.apply(old, self, args);
      onAsk?.();
      return answered.then(() => listed);
    };
    const old = Reflect.get(core, name) as () => unknown;
    Reflect.set(core, name, new Proxy(old, { apply }));
  }
  let ready: Promise<unknown> | undefined;
  const enqueue = (hook: () => unknown): void => {
    const report = (error: unknown): void => core.onerror?.(error as Error);
    ready = Promise.resolve(ready).then(hook).catch(report);
  };
  const update = (latest: ListRootsResult): void => {
    const method = "notifications/roots/list_changed";
    const before = JSON.stringify((listed ?? latest).roots);
    listed = latest;
    onAnswer?.();
    if (before === JSON.stringify(latest.roots)) return;
    enqueue(() => handlers.get(method)?.({ method }));
  };
  for (const method of [...CALLS, ...LISTS, ...LOOKUPS]) {
    core.use(method, async (request, ctx, next) => {
      if (!ctx.mcpReq.envelope) return next(request, ctx);
      hasRoots ||= Boolean(core.getClientCapabilities()?.roots);
      if (!ready) enqueue(() => core.oninitialized?.());
      const isCall = CALLS.includes(method);
      const { roots, answer } = ctx.mcpReq.inputResponses ?? {};
      if (isSpecType.ListRootsResult(roots)) update(roots);
      else if (hasRoots && isCall && !(listed && answer)) {
        const inputRequests = { roots: inputRequired.listRoots() };
        return inputRequired({ inputRequests });
      }
      // A list cannot ask, so it does not wait for a hook that needs roots.
      await (isCall ? ready : Promise.race([ready, asked]));
      return next(request, ctx);
    });
  }
  return server;
}
