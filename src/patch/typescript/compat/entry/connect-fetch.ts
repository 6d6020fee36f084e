import { readRequestBody, WebStandardStreamableHTTPServerTransport, type Transport } from "@modelcontextprotocol/server";
import type { AnyServer } from "./core.js";
import { modernHandler, modernSettings } from "./modern-handler.js";
import { isModernRequest } from "./modern-request.js";

/**
 * Like `server.connect(transport)`, and serves 2026-07-28 clients too. Theirs
 * is answered by the same `transport.handleRequest` call, so every check
 * before that call covers them. Give it a new server each time.
 */
export async function connectFetch(server: AnyServer, transport: Transport): Promise<void> {
  if (!(transport instanceof WebStandardStreamableHTTPServerTransport)) {
    return server.connect(transport);
  }
  const [connected, serveNew] = modernHandler(server, transport);
  const serveOld = transport.handleRequest.bind(transport);
  const options = modernSettings.get(transport)?.options;
  let isOpen = false;
  transport.handleRequest = async (request, extra) => {
    if (isOpen) return serveOld(request, extra);
    isOpen = true;
    let parsedBody = extra?.parsedBody;
    if (parsedBody === undefined && request.headers.has("mcp-method")) {
      const limit = options?.maxRequestBodySize;
      const read = await readRequestBody(request.clone(), limit);
      try {
        if (!read.tooLarge) parsedBody = JSON.parse(read.text);
      } catch {
        return serveOld(request, extra);
      }
    }
    if (!isModernRequest(request, parsedBody)) return serveOld(request, extra);
    return serveNew(request, { ...extra, parsedBody });
  };
  await connected;
}
