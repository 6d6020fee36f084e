import { coreOf, type AnyServer } from "../entry/core.js";
import { CALLS, LISTS, LOOKUPS } from "./track.js";

/**
 * Runs `oninitialized` before the first request of a 2026-07-28 client. Over
 * HTTP, every request is a first one.
 */
export function runInitializedHook<T extends AnyServer>(server: T): T {
  const core = coreOf(server);
  let ready: Promise<void> | undefined;
  for (const method of [...CALLS, ...LISTS, ...LOOKUPS]) {
    core.use(method, async (request, ctx, next) => {
      if (ctx.mcpReq.envelope && (!ready || ctx.http)) {
        ready = Promise.resolve()
          .then(() => core.oninitialized?.())
          .catch((error: unknown) => core.onerror?.(error as Error));
      }
      await ready;
      return next(request, ctx);
    });
  }
  return server;
}
