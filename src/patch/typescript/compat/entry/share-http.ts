import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import type { Transport } from "@modelcontextprotocol/server";
import { connectHttp } from "./connect-http.js";
import type { AnyServer } from "./core.js";
import { modernSettings } from "./modern-handler.js";
import { isModernRequest } from "./modern-request.js";

/**
 * Like `server.connect(transport)`, for a transport that is made once and given every request. The
 * SDK allows that only within a session, so any other request gets a transport and a server of its own.
 */
export async function shareHttp(
  server: AnyServer,
  transport: Transport,
  build: (original: AnyServer) => AnyServer,
): Promise<void> {
  const settings = modernSettings.get(transport);
  if (!settings || !(transport instanceof NodeStreamableHTTPServerTransport)) return server.connect(transport);
  const serveSession = transport.handleRequest.bind(transport);
  transport.handleRequest = async (req, res, body) => {
    if (settings.hasSession && !isModernRequest(req, body)) return serveSession(req, res, body);
    const own = settings.another() as NodeStreamableHTTPServerTransport;
    res.on("close", () => void own.close());
    await connectHttp(build(server), own);
    return own.handleRequest(req, res, body);
  };
  await server.connect(transport);
}
