import {
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
  type McpServer,
  type Server,
  type Transport,
} from "@modelcontextprotocol/server";
import { attach } from "./attach.js";
import { modernHandler } from "./modern-handler.js";
import { isModernRequest } from "./modern-request.js";

/**
 * Like `server.connect(transport)`, for clients of every revision. If the first request given to
 * `transport.handleRequest` is a 2026-07-28 one, the SDK's handler for that revision answers it, so
 * every check made before that call covers both kinds of client. Use a new server each time.
 */
export async function connectFetch(server: McpServer | Server, transport: Transport): Promise<void> {
  if (!(transport instanceof WebStandardStreamableHTTPServerTransport)) return server.connect(transport);
  const attached = attach(server, transport);
  const serveModern = modernHandler(server, transport, attached);
  const serveLegacy = transport.handleRequest.bind(transport);
  let opened = false;
  transport.handleRequest = async (request, options) => {
    if (opened) return serveLegacy(request, options);
    opened = true;
    const body = options?.parsedBody;
    const unread = body === undefined && request.headers.has("mcp-method");
    const modern = unread ? !(await isLegacyRequest(request)) : isModernRequest(request, body);
    return modern ? serveModern(request, options) : serveLegacy(request, options);
  };
  await attached;
}
