import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import { changes, connectHttp, connectStdio, onSubscribe, relaySubscriptions } from "./mcp-compat.js";

function build(): McpServer {
  const server = new McpServer({ name: "board", version: "1.0.0" }, { capabilities: { resources: { subscribe: true } } });
  const watched = new Set<string>();
  server.server.setRequestHandler("resources/subscribe", onSubscribe(async (request) => {
    watched.add(request.params.uri);
    return {};
  }));
  server.registerTool("post", {}, async () => {
    for (const uri of ["board://private", "board://news"]) {
      changes.publish({ kind: "resource_updated", uri });
      if (watched.has(uri)) await server.server.sendResourceUpdated({ uri });
    }
    changes.publish({ kind: "tools_list_changed" });
    server.sendToolListChanged();
    return { content: [{ type: "text", text: "posted" }] };
  });
  return server;
}

if (process.env.PORT) {
  const sessions = new Map<unknown, NodeStreamableHTTPServerTransport>();
  createServer(async (req, res) => {
    const known = sessions.get(req.headers["mcp-session-id"]);
    if (known) return known.handleRequest(req, res);
    const transport: NodeStreamableHTTPServerTransport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await connectHttp(build(), transport);
    await transport.handleRequest(req, res);
  }).listen(Number(process.env.PORT), "127.0.0.1");
} else {
  await connectStdio(build(), relaySubscriptions(new StdioServerTransport()));
}
