// Adapters between this project and version 2 of the MCP SDK.
// Written by mcp-migrate, and yours to change: nothing regenerates this file.

import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer, PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

/** The protocol-level server, which McpServer wraps. */
function coreOf(server) {
  return server instanceof McpServer ? server.server : server;
}

/**
 * Connects a server, and returns a function that frees it for the SDK's 2026-07-28 entry points.
 * The close handlers of both still run once, when the transport closes.
 */
async function attach(server, transport) {
  const ignore = () => undefined;
  const { onclose = ignore } = transport;
  let closing = onclose;
  const own = (transport.onclose = () => closing());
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

/** Whether a message names its protocol revision, as every request does from 2026-07-28 on. */
function namesRevision(message) {
  const meta = message?.params?._meta;
  return meta?.[PROTOCOL_VERSION_META_KEY] !== undefined;
}

/** Whether an HTTP request is of revision 2026-07-28 or later, which has no `initialize` and no session. */
function isModernRequest(request, body) {
  const { headers } = request;
  const name = "mcp-protocol-version";
  const version = headers instanceof Headers ? headers.get(name) : Reflect.get(headers, name);
  const initializes = body?.method === "initialize";
  const announced = typeof version === "string" && version >= "2026-07-28" && !initializes;
  return request.method === "POST" && (announced || namesRevision(body));
}

const modernSettings = new WeakMap();

/** A handler that takes an attached server off its transport, and lets it answer one 2026-07-28 request. */
function modernHandler(server, transport) {
  const observe = transport.onmessage;
  const attached = attach(server, transport);
  const serve = async (request, extra = {}) => {
    const settings = modernSettings.get(transport);
    const options = { ...settings?.options, legacy: "reject" };
    const detach = await attached;
    detach();
    let response = settings?.refuse(request);
    if (!response) {
      const { parsedBody, ...about } = extra;
      if (parsedBody) observe?.(parsedBody, { ...about, request });
      const handler = createMcpHandler(() => server, options);
      response = await handler.fetch(request, extra);
    }
    // No session follows, so the transport closes with the reply. What the
    // server sends after that is dropped; with no connection it would throw.
    const core = coreOf(server);
    const done = () => Promise.resolve();
    const finish = async () => {
      await transport.close();
      await core.connect({ start: done, send: done, close: done });
    };
    if (core.transport) core.onclose = () => void finish().catch(done);
    else await finish();
    return response;
  };
  return [attached, serve];
}

/** Like `new Kind(options)`; its Host and Origin checks and its reply format cover 2026-07-28 requests too. */
export function createTransport(Kind, options = {}) {
  const checks = options;
  const { allowedHosts = [], allowedOrigins = [] } = checks;
  const { enableJsonResponse, maxRequestBodySize } = options;
  const forbid = (message) => {
    const body = { jsonrpc: "2.0", error: { code: -32000, message }, id: null };
    const headers = { "Content-Type": "application/json" };
    return new Response(JSON.stringify(body), { status: 403, headers });
  };
  const refuse = ({ headers }) => {
    if (!checks.enableDnsRebindingProtection) return undefined;
    const host = headers.get("host") ?? "";
    const origin = headers.get("origin");
    if (allowedHosts.length > 0 && !allowedHosts.includes(host)) {
      return forbid(`Invalid Host header: ${host}`);
    }
    if (!origin || allowedOrigins.length === 0) return undefined;
    if (allowedOrigins.includes(origin)) return undefined;
    return forbid(`Invalid Origin header: ${origin}`);
  };
  const transport = new Kind(options);
  modernSettings.set(transport, {
    options: {
      // The empty logger spares a warning about this mode on every request.
      ...(enableJsonResponse && { responseMode: "json", logger: {} }),
      ...(enableJsonResponse === false && { responseMode: "sse" }),
      ...(maxRequestBodySize && { maxRequestBodySize }),
    },
    refuse,
    hasSession: options.sessionIdGenerator !== undefined,
    another: () => createTransport(Kind, options),
  });
  return transport;
}

/**
 * Like `server.connect(transport)`, for clients of every revision. If the first request given to
 * `transport.handleRequest` is a 2026-07-28 one, the SDK's handler for that revision answers it, so
 * every check made before that call covers both kinds of client. Use a new server each time.
 */
export async function connectHttp(server, transport) {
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
    const message = req;
    let body = parsedBody;
    if (body === undefined && req.headers["mcp-method"]) {
      try {
        body = await (await toWebRequest(message, undefined, options)).json();
      } catch (error) {
        const isTooLarge = error.status === 413;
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
 * Like `server.connect(transport)`, for clients of every revision. An older client is served by
 * that plain connection; one that opens with a 2026-07-28 message is handed to `serveStdio`.
 */
export async function connectStdio(server, transport) {
  const core = coreOf(server);
  const base = Object.getPrototypeOf(core);
  const idle = Object.assign({}, core);
  // A method that was replaced on the instance would not act on a copy.
  for (const key in idle) if (key in base) Reflect.deleteProperty(idle, key);
  const observe = transport.onmessage;
  const detach = await attach(server, transport);
  const serveOld = transport.onmessage;
  const open = (target) => {
    const facet = {
      start: () => Promise.resolve(),
      send: (message, options) => transport.send(message, options),
      close: () => transport.close(),
    };
    serveStdio(() => target, { transport: facet });
    return facet;
  };
  let isOpen = false;
  let modern;
  transport.onmessage = (message, extra) => {
    let target = modern;
    if (!isOpen && "id" in message && "method" in message) {
      isOpen = message.method !== "server/discover";
      if (!isOpen) {
        // A copy answers, since the client may yet fall back to `initialize`.
        const copy = { ...idle, onclose: undefined };
        target = open(Object.setPrototypeOf(copy, base));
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
