import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { SubscribeRequestSchema } from "@modelcontextprotocol/sdk/types.js";

function build(): McpServer {
  const server = new McpServer({ name: "board", version: "1.0.0" }, { capabilities: { resources: { subscribe: true } } });
  const watched = new Set<string>();
  server.server.setRequestHandler(SubscribeRequestSchema, async (request) => {
    watched.add(request.params.uri);
    return {};
  });
  server.registerTool("post", {}, async () => {
    for (const uri of ["board://private", "board://news"]) {
      if (watched.has(uri)) await server.server.sendResourceUpdated({ uri });
    }
    server.sendToolListChanged();
    return { content: [{ type: "text", text: "posted" }] };
  });
  return server;
}

if (process.env.PORT) {
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();
  createServer(async (req, res) => {
    const known = sessions.get(req.headers["mcp-session-id"]);
    if (known) return known.handleRequest(req, res);
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await build().connect(transport);
    await transport.handleRequest(req, res);
  }).listen(Number(process.env.PORT), "127.0.0.1");
} else {
  await build().connect(new StdioServerTransport());
}
