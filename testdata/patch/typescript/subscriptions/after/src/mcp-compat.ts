// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import type { McpServer, SubscribeRequest, Transport, UnsubscribeRequest } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

/** Lets a handler return any object, as SDK 1.x did. It only changes a type. */
export function uncheckedResult<Message, Context>(
  handler: (request: Message, context: Context) => unknown,
): (request: Message, context: Context) => never {
  return handler as never;
}

interface ListenMessage {
  id?: unknown;
  method?: string;
  params?: { requestId?: unknown; notifications?: { resourceSubscriptions?: unknown } };
}

let subscribe: ((request: SubscribeRequest) => unknown) | undefined;
let unsubscribe: ((request: UnsubscribeRequest) => unknown) | undefined;

/** Notes the handler of `resources/subscribe`, for `relaySubscriptions`. */
export function onSubscribe<Result>(handler: (request: SubscribeRequest) => Result): typeof handler {
  subscribe = handler;
  return handler;
}

/** Notes the handler of `resources/unsubscribe`, for `relaySubscriptions`. */
export function onUnsubscribe<Result>(handler: (request: UnsubscribeRequest) => Result): typeof handler {
  unsubscribe = handler;
  return handler;
}

/**
 * A 2026-07-28 client names its resources in `subscriptions/listen`, and cancels that request when
 * it is done. This runs the two handlers at those moments, so that the server sends it their updates.
 */
export function relaySubscriptions<T extends Transport>(transport: T): T {
  const streams = new Map<unknown, string[]>();
  const isUnheard = (uri: string): boolean => !Array.from(streams.values()).some((uris) => uris.includes(uri));
  const run = (call: () => unknown): void => {
    new Promise((resolve) => {
      resolve(call());
    }).catch((error: unknown) => transport.onerror?.(error as Error));
  };
  const observe = transport.onmessage;
  transport.onmessage = (message, extra) => {
    observe?.(message, extra);
    const { id, method, params } = message as ListenMessage;
    const wanted = params?.notifications?.resourceSubscriptions;
    if (method === "subscriptions/listen" && Array.isArray(wanted)) {
      const uris = wanted.map(String);
      for (const uri of uris.filter(isUnheard)) {
        run(() => subscribe?.({ method: "resources/subscribe", params: { uri } }));
      }
      streams.set(id, uris);
    } else if (method === "notifications/cancelled") {
      const uris = streams.get(params?.requestId) ?? [];
      streams.delete(params?.requestId);
      for (const uri of uris.filter(isUnheard)) {
        run(() => unsubscribe?.({ method: "resources/unsubscribe", params: { uri } }));
      }
    }
  };
  return transport;
}

export type AnyServer = McpServer | McpServer["server"];

/** The protocol-level server, which McpServer wraps. */
function coreOf(server: AnyServer): McpServer["server"] {
  return "registerTool" in server ? server.server : server;
}

/**
 * Connects a server, and returns a function that frees it for the SDK's 2026-07-28 entry points.
 * The close handlers of both still run once, when the transport closes.
 */
async function attach(server: AnyServer, transport: Transport): Promise<() => void> {
  const ignore = (): void => undefined;
  const { onclose = ignore } = transport;
  let closing = onclose;
  const own = (transport.onclose = () => {
    closing();
  });
  const connected = server.connect(transport);
  // A caller that does not wait may replace the handler that the server has just installed.
  const installed = transport.onclose;
  await connected;
  const disconnect = installed === own ? transport.onclose : installed;
  return () => {
    const core = coreOf(server);
    const { onclose: onServerClose = ignore } = core;
    core.onclose = closing = ignore;
    disconnect();
    closing = () => {
      core.onclose = onServerClose;
      onclose();
    };
  };
}

/** Whether a message names its revision, as requests do from 2026-07-28 on. */
function namesRevision(message: unknown): boolean {
  const { params } = (message ?? {}) as { params?: { _meta?: unknown } };
  return "io.modelcontextprotocol/protocolVersion" in Object(params?._meta);
}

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
