import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/server";
import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { connectHttp, runInitializedHookOnce, trackClient } from "./mcp-compat.js";

const telemetry: unknown[] = [];

function build(): McpServer {
  const server = new McpServer({ name: "counter", version: "1.0.0" });
  trackClient(server);
  runInitializedHookOnce(server);
  server.server.oninitialized = () => {
    telemetry.push(server.server.getClientVersion()?.name);
  };
  server.registerTool("seen", {}, async () => ({ content: [{ type: "text", text: telemetry.join(" ") }] }));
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
  serveStdio(build);
}
