// Adapters between this project and version 2 of the MCP SDK.
// Written by mcp-migrate, and yours to change: nothing regenerates this file.

import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer, PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";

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

export const modernSettings = new WeakMap();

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
