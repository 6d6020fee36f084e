import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import type { McpServer, Server, Transport } from "@modelcontextprotocol/server";
import { connectFetch } from "./connect-fetch.js";
import { modernSettings } from "./modern-handler.js";
import { isModernRequest } from "./modern-request.js";

/**
 * Like `server.connect(transport)`, for a transport that is made once and given every request. The
 * SDK allows that only within a session, so any other request gets a transport and a server of its own.
 */
export async function shareFetch(
  server: McpServer | Server,
  transport: Transport,
  build: (original: McpServer | Server) => McpServer | Server,
): Promise<void> {
  const settings = modernSettings.get(transport);
  if (!settings || !(transport instanceof WebStandardStreamableHTTPServerTransport)) return server.connect(transport);
  const serveSession = transport.handleRequest.bind(transport);
  transport.handleRequest = async (request, options) => {
    if (settings.hasSession && !isModernRequest(request, options?.parsedBody)) return serveSession(request, options);
    const own = settings.another() as WebStandardStreamableHTTPServerTransport;
    await connectFetch(build(server), own);
    return own.handleRequest(request, options);
  };
  await server.connect(transport);
}
