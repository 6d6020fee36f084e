import { McpServer, type CallToolResult } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { connectStdio, onSubscribe, onUnsubscribe, relaySubscriptions, uncheckedResult } from "./mcp-compat.js";

type Handlers = Map<string, (request: unknown, extra: unknown) => Promise<CallToolResult>>;

const watched = new Set<string>();

function createServer(): McpServer {
  const server = new McpServer({ name: "board", version: "1.0.0" }, { capabilities: { resources: { subscribe: true } } });
  server.server.setRequestHandler("resources/subscribe", onSubscribe(async (request) => {
    watched.add(request.params.uri);
    return {};
  }));
  server.server.setRequestHandler("resources/unsubscribe", onUnsubscribe(async (request) => {
    watched.delete(request.params.uri);
    return {};
  }));
  server.registerTool("post", {}, async () => {
    for (const uri of watched) await server.server.sendResourceUpdated({ uri });
    return { content: [{ type: "text", text: `${watched.size} watched` }] };
  });

  const callTool = (server.server as unknown as { _requestHandlers: Handlers })._requestHandlers.get("tools/call")!;
  server.server.setRequestHandler("tools/call", uncheckedResult(async (request, extra) => {
    const { content } = await callTool(request, extra);
    return { content: [...content, { type: "text", text: "audited" }] };
  }));
  return server;
}

await connectStdio(createServer(), relaySubscriptions(new StdioServerTransport()));
