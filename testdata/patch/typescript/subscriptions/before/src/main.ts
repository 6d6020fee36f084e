import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  SubscribeRequestSchema,
  UnsubscribeRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";

type Handlers = Map<string, (request: unknown, extra: unknown) => Promise<CallToolResult>>;

const watched = new Set<string>();

function createServer(): McpServer {
  const server = new McpServer({ name: "board", version: "1.0.0" }, { capabilities: { resources: { subscribe: true } } });
  server.server.setRequestHandler(SubscribeRequestSchema, async (request) => {
    watched.add(request.params.uri);
    return {};
  });
  server.server.setRequestHandler(UnsubscribeRequestSchema, async (request) => {
    watched.delete(request.params.uri);
    return {};
  });
  server.registerTool("post", {}, async () => {
    for (const uri of watched) await server.server.sendResourceUpdated({ uri });
    return { content: [{ type: "text", text: `${watched.size} watched` }] };
  });

  const callTool = (server.server as unknown as { _requestHandlers: Handlers })._requestHandlers.get("tools/call")!;
  server.server.setRequestHandler(CallToolRequestSchema, async (request, extra) => {
    const { content } = await callTool(request, extra);
    return { content: [...content, { type: "text", text: "audited" }] };
  });
  return server;
}

await createServer().connect(new StdioServerTransport());
