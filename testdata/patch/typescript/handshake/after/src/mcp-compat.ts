// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  type McpServer,
  PROTOCOL_VERSION_META_KEY,
  type ServerContext,
} from "@modelcontextprotocol/server";

/** Lets a handler return any object, as SDK 1.x did. It only changes a type. */
export function uncheckedResult<Message, Context>(
  handler: (request: Message, context: Context) => unknown,
): (request: Message, context: Context) => never {
  return handler as never;
}

export type AnyServer = McpServer | McpServer["server"];

/** The protocol-level server, which McpServer wraps. */
function coreOf(server: AnyServer): McpServer["server"] {
  return "registerTool" in server ? server.server : server;
}

const CALLS = ["tools/call", "prompts/get", "resources/read"];
const LISTS = ["tools/list", "prompts/list", "resources/list"];
const LOOKUPS = ["resources/templates/list", "completion/complete"];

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

type Handler = (...args: unknown[]) => unknown;

/** The handlers that are set from now on, by their methods. */
function noteHandlers(core: McpServer["server"]): Map<unknown, Handler> {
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
