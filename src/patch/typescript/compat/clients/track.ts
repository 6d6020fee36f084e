import { CLIENT_CAPABILITIES_META_KEY, CLIENT_INFO_META_KEY, type ClientCapabilities, type Implementation } from "@modelcontextprotocol/server";
import { coreOf, type AnyServer } from "../entry/core.js";

export const CALLS = ["tools/call", "prompts/get", "resources/read"];
export const LISTS = ["tools/list", "prompts/list", "resources/list"];
export const LOOKUPS = ["resources/templates/list", "completion/complete"];

/** A 2026-07-28 client describes itself in each request, not in a handshake. */
export function trackClient<T extends AnyServer>(server: T): T {
  const core = coreOf(server);
  let sent: Record<string, unknown> = {};
  for (const method of [...CALLS, ...LISTS, ...LOOKUPS]) {
    core.use(method, (request, ctx, next) => {
      sent = { ...ctx.mcpReq.envelope };
      return next(request, ctx);
    });
  }
  type Declared = ClientCapabilities | undefined;
  const base = Object.getPrototypeOf(core) as typeof core;
  core.getClientVersion = function () {
    const info = sent[CLIENT_INFO_META_KEY] as Implementation | undefined;
    return base.getClientVersion.call(this) ?? info;
  };
  core.getClientCapabilities = function () {
    const own = sent[CLIENT_CAPABILITIES_META_KEY] as Declared;
    const all = base.getClientCapabilities.call(this) ?? own;
    // An empty `elicitation` stands for forms.
    const isBare = JSON.stringify(all?.elicitation) === "{}";
    return isBare ? { ...all, elicitation: { form: {} } } : all;
  };
  return server;
}
