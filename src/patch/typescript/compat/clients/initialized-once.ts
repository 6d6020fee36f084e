import { coreOf, type AnyServer } from "../entry/core.js";
import { CALLS, LISTS, LOOKUPS } from "./track.js";

/**
 * Runs `oninitialized` once for a 2026-07-28 client: over HTTP when it
 * discovers the server, and on stdio at its first request after that.
 */
export function runInitializedHookOnce<T extends AnyServer>(server: T): T {
  const core = coreOf(server);
  let hasRun = false;
  for (const method of ["server/discover", ...CALLS, ...LISTS, ...LOOKUPS]) {
    core.use(method, (request, ctx, next) => {
      const isDue = method === "server/discover" ? ctx.http : !ctx.http && !hasRun;
      if (ctx.mcpReq.envelope && isDue) {
        hasRun = true;
        Promise.resolve()
          .then(() => core.oninitialized?.())
          .catch((error: unknown) => core.onerror?.(error as Error));
      }
      return next(request, ctx);
    });
  }
  return server;
}
