import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import type { Transport } from "@modelcontextprotocol/server";
import type { AnyServer } from "./core.js";
import { modernHandler, modernSettings } from "./modern-handler.js";
import { isModernRequest } from "./modern-request.js";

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
