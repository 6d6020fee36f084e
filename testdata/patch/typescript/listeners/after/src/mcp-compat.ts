// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  type CreateMcpHandlerOptions,
  InMemoryServerEventBus,
  type McpHttpHandler,
  type McpServer,
  type SubscribeRequest,
  type Transport,
  type UnsubscribeRequest,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

/** Reaches the 2026-07-28 clients that listen to this process over HTTP. */
export const changes = new InMemoryServerEventBus();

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

/** Whether a request is of 2026-07-28 or later, and so has no session. */
function isModernRequest(request: { method?: string | undefined; headers: object }, body?: unknown): boolean {
  const name = "mcp-protocol-version";
  const headers = request.headers as Headers | Record<string, string>;
  const sent = headers instanceof Headers ? headers.get(name) : headers[name];
  const { method } = (body ?? {}) as { method?: unknown };
  const isNew = (sent ?? "") >= "2026-07-28" && method !== "initialize";
  return request.method === "POST" && (isNew || namesRevision(body));
}

/** What a transport's options ask of 2026-07-28 requests. */
export interface ModernSettings {
  options: CreateMcpHandlerOptions;
  refuse: (request: Request) => Response | undefined;
  hasSession: boolean;
  another: () => Transport;
}

const modernSettings = new WeakMap<Transport, ModernSettings>();

/** Connects a server, and gives a handler with which it can answer one 2026-07-28 request instead. */
function modernHandler(server: AnyServer, transport: Transport): [Promise<unknown>, McpHttpHandler["fetch"]] {
  const observe = transport.onmessage;
  const attached = attach(server, transport);
  const serve: McpHttpHandler["fetch"] = async (request, extra = {}) => {
    const settings = modernSettings.get(transport);
    const options = { ...settings?.options, legacy: "reject", bus: changes } as const;
    const detach = await attached;
    detach();
    let response = settings?.refuse(request);
    if (!response) {
      const { parsedBody, ...about } = extra;
      if (parsedBody) observe?.(parsedBody as never, { ...about, request });
      const handler = createMcpHandler(() => server, options);
      response = await handler.fetch(request, extra);
    }
    // No session follows, so the transport closes with the reply. What the
    // server sends after that is dropped; with no connection it would throw.
    const core = coreOf(server);
    const done = (): Promise<void> => Promise.resolve();
    const finish = async (): Promise<void> => {
      await transport.close();
      await core.connect({ start: done, send: done, close: done });
    };
    if (core.transport) core.onclose = () => void finish().catch(done);
    else await finish();
    return response;
  };
  return [attached, serve];
}

/**
 * Like `server.connect(transport)`, and serves 2026-07-28 clients too. Theirs
 * is answered by the same `transport.handleRequest` call, so every check
 * before that call covers them. Give it a new server each time.
 */
export async function connectHttp(server: AnyServer, transport: Transport): Promise<void> {
  if (!(transport instanceof NodeStreamableHTTPServerTransport)) {
    return server.connect(transport);
  }
  const [connected, serveNew] = modernHandler(server, transport);
  const serveOld = transport.handleRequest.bind(transport);
  const options = modernSettings.get(transport)?.options;
  let isOpen = false;
  transport.handleRequest = async (req, res, parsedBody) => {
    if (isOpen) return serveOld(req, res, parsedBody);
    isOpen = true;
    const message = req as Parameters<typeof toWebRequest>[0];
    let body = parsedBody;
    if (body === undefined && req.headers["mcp-method"]) {
      try {
        body = await (await toWebRequest(message, undefined, options)).json();
      } catch (error) {
        const isTooLarge = (error as { status?: number }).status === 413;
        body = null;
        if (isTooLarge) {
          res.writeHead(413, { connection: "close" }).end();
          return transport.close();
        }
      }
    }
    if (!isModernRequest(req, body)) return serveOld(req, res, body);
    const serve = toNodeHandler({
      fetch: async (request, extra) => {
        const response = await serveNew(request, extra);
        // A stream's headers leave at once, so that no proxy gives up on it.
        setImmediate(() => {
          if (!res.writableEnded) res.flushHeaders();
        });
        return response;
      },
    });
    return serve(message, res, body);
  };
  await connected;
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
