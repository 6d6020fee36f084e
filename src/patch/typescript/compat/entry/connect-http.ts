import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import type { McpServer, Server, Transport } from "@modelcontextprotocol/server";
import { attach } from "./attach.js";
import { modernHandler } from "./modern-handler.js";
import { isModernRequest } from "./modern-request.js";

/**
 * Like `server.connect(transport)`, for clients of every revision. If the first request given to
 * `transport.handleRequest` is a 2026-07-28 one, the SDK's handler for that revision answers it, so
 * every check made before that call covers both kinds of client. Use a new server each time.
 */
export async function connectHttp(server: McpServer | Server, transport: Transport): Promise<void> {
  if (!(transport instanceof NodeStreamableHTTPServerTransport)) return server.connect(transport);
  const attached = attach(server, transport);
  const serveModern = toNodeHandler({ fetch: modernHandler(server, transport, attached) });
  const serveLegacy = transport.handleRequest.bind(transport);
  let opened = false;
  transport.handleRequest = async (req, res, body) => {
    if (opened) return serveLegacy(req, res, body);
    opened = true;
    const message = req as Parameters<typeof toWebRequest>[0];
    if (body === undefined && req.method === "POST" && req.headers["mcp-method"]) {
      body = await toWebRequest(message)
        .then((request) => request.json())
        .catch(() => null);
    }
    return isModernRequest(req, body) ? serveModern(message, res, body) : serveLegacy(req, res, body);
  };
  await attached;
}
