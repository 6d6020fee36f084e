import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import type { Transport } from "@modelcontextprotocol/server";
import { connectFetch } from "./connect-fetch.js";
import type { AnyServer } from "./core.js";
import { modernSettings } from "./modern-handler.js";
import { isModernRequest } from "./modern-request.js";

/**
 * Like `server.connect(transport)`, for a transport that is made once and given every request. The
 * SDK allows that only within a session, so any other request gets a transport and a server of its own.
 */
export async function shareFetch(
  server: AnyServer,
  transport: Transport,
  build: (original: AnyServer) => AnyServer,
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
