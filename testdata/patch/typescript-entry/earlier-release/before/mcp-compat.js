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
function modernHandler(
  server,
  transport,
  attached,
) {
  return async (request, extra) => {
    const settings = modernSettings.get(transport);
    const handler = createMcpHandler(() => server, { ...settings?.options, legacy: "reject" });
    const detach = await attached;
    detach();
    const response = settings?.refuse(request) ?? (await handler.fetch(request, extra));
    const core = coreOf(server);
    // No session follows, so the transport closes as soon as the reply is complete. What the
    // server sends after that is dropped; without a connection it would throw.
    const done = () => Promise.resolve();
    const finish = async () => {
      await transport.close();
      await core.connect({ start: done, send: done, close: done });
    };
    if (core.transport) core.onclose = () => void finish().catch(done);
    else await finish();
    return response;
  };
}

/** Like `new Kind(options)`; its Host and Origin checks and its reply format cover 2026-07-28 requests too. */
export function createTransport(
  Kind,
  options = {},
) {
  const { allowedHosts = [], allowedOrigins = [], enableJsonResponse, maxRequestBodySize } = options;
  const forbid = (message) =>
    new Response(JSON.stringify({ jsonrpc: "2.0", error: { code: -32000, message }, id: null }), {
      status: 403,
      headers: { "Content-Type": "application/json" },
    });
  const refuse = ({ headers }) => {
    if (!options.enableDnsRebindingProtection) return undefined;
    const host = headers.get("host") ?? "";
    const origin = headers.get("origin");
    if (allowedHosts.length > 0 && !allowedHosts.includes(host)) return forbid(`Invalid Host header: ${host}`);
    if (allowedOrigins.length > 0 && origin && !allowedOrigins.includes(origin)) {
      return forbid(`Invalid Origin header: ${origin}`);
    }
    return undefined;
  };
  const transport = new Kind(options);
  modernSettings.set(transport, {
    options: {
      // The empty logger spares a warning about this mode on every request.
      ...(enableJsonResponse && { responseMode: "json", logger: {} }),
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
  if (!(transport instanceof NodeStreamableHTTPServerTransport)) return server.connect(transport);
  const attached = attach(server, transport);
  const serveModern = toNodeHandler({ fetch: modernHandler(server, transport, attached) });
  const serveLegacy = transport.handleRequest.bind(transport);
  let opened = false;
  transport.handleRequest = async (req, res, body) => {
    if (opened) return serveLegacy(req, res, body);
    opened = true;
    const message = req;
    if (body === undefined && req.method === "POST" && req.headers["mcp-method"]) {
      body = await toWebRequest(message)
        .then((request) => request.json())
        .catch(() => null);
    }
    return isModernRequest(req, body) ? serveModern(message, res, body) : serveLegacy(req, res, body);
  };
  await attached;
}

/**
 * Like `server.connect(transport)`, for clients of every revision. An older client is served by
 * that plain connection; one that opens with a 2026-07-28 message is handed to `serveStdio`.
 */
export async function connectStdio(server, transport) {
  const observe = transport.onmessage;
  const detach = await attach(server, transport);
  const serveLegacy = transport.onmessage;
  const modern = {
    start: () => Promise.resolve(),
    send: (message, options) => transport.send(message, options),
    close: () => transport.close(),
  };
  const reuse = (era) => {
    // A client may try discovery and then fall back to `initialize`. The SDK expects a new server
    // for that; there is only this one, so reset it. The field is protected, not public API: to do
    // without it, build the server in a function and pass that to `serveStdio`.
    if (era === "legacy") Reflect.set(coreOf(server), "_negotiatedProtocolVersion", undefined);
    return server;
  };
  let opened = false;
  transport.onmessage = (message, extra) => {
    if (!opened && namesRevision(message)) {
      detach();
      serveStdio(({ era }) => reuse(era), { transport: modern });
    }
    opened = true;
    if (!modern.onmessage) return serveLegacy?.(message, extra);
    observe?.(message, extra);
    modern.onmessage(message, extra);
  };
}
