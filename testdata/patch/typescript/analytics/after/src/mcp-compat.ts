// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  createMcpHandler,
  type CreateMcpHandlerOptions,
  type Implementation,
  type McpHttpHandler,
  type McpServer,
  type Transport,
} from "@modelcontextprotocol/server";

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
    const options = { ...settings?.options, legacy: "reject" } as const;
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
