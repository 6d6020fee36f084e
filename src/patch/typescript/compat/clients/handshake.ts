import { PROTOCOL_VERSION_META_KEY, type ServerContext } from "@modelcontextprotocol/server";
import { coreOf, type AnyServer } from "../entry/core.js";
import { noteHandlers } from "./handlers.js";
import { CALLS, LISTS, LOOKUPS } from "./track.js";

/**
 * Runs the handlers of the handshake before the first request of a 2026-07-28
 * client. If that of `initialize` fails, so does each of its requests.
 */
export function runHandshake<T extends AnyServer>(server: T): T {
  const core = coreOf(server);
  const handlers = noteHandlers(core);
  const greet = async (ctx: ServerContext): Promise<void> => {
    const sent: Record<string, unknown> = { ...ctx.mcpReq.envelope };
    const params = {
      protocolVersion: sent[PROTOCOL_VERSION_META_KEY],
      capabilities: core.getClientCapabilities(),
      clientInfo: core.getClientVersion() ?? { name: "unknown", version: "" },
    };
    await handlers.get("initialize")?.({ method: "initialize", params }, ctx);
    const method = "notifications/initialized";
    const own = handlers.get(method);
    await Promise.resolve()
      .then(() => (own ? own({ method }) : core.oninitialized?.()))
      .catch((error: unknown) => core.onerror?.(error as Error));
  };
  let ready: Promise<void> | undefined;
  for (const method of [...CALLS, ...LISTS, ...LOOKUPS]) {
    core.use(method, async (request, ctx, next) => {
      if (ctx.mcpReq.envelope) await (ready ??= greet(ctx));
      return next(request, ctx);
    });
  }
  return server;
}
