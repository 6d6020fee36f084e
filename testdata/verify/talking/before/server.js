import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const say = (text) => ({ content: [{ type: "text", text }] });
const form = { message: "Wipe everything?", requestedSchema: { type: "object", properties: {} } };

function build() {
  const server = new McpServer({ name: "archive", version: "1.0.0" }, { capabilities: { logging: {} } });
  server.registerTool("wipe", {}, async () => {
    const { action } = await server.server.elicitInput(form);
    return say(action === "accept" ? "Wiped" : "Kept");
  });
  server.registerTool("index", {}, async ({ _meta, sendNotification }) => {
    if (_meta?.progressToken) {
      await sendNotification({ method: "notifications/progress", params: { ..._meta, progress: 1 } });
    }
    await sendNotification({ method: "notifications/message", params: { level: "info", data: `Done at ${Date.now()}` } });
    server.sendToolListChanged();
    return say("Indexed");
  });
  return server;
}

const sessions = new Map();

async function route(request, response) {
  const url = new URL(request.url, "http://localhost");
  if (url.pathname === "/sse" && request.method === "GET") {
    const transport = new SSEServerTransport("/messages", response);
    sessions.set(transport.sessionId, transport);
    return build().connect(transport);
  }
  if (url.pathname === "/messages") return sessions.get(url.searchParams.get("sessionId")).handlePostMessage(request, response);
  if (url.pathname !== "/api/mcp") return response.writeHead(404).end();
  let transport = sessions.get(request.headers["mcp-session-id"]);
  if (!transport) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    await build().connect(transport);
  }
  return transport.handleRequest(request, response);
}

// Usage: server.js [--transport stdio|http] [--port N]
const { values } = parseArgs({ options: { transport: { type: "string" }, port: { type: "string" } } });
if (values.transport === "http") createServer(route).listen(Number(values.port), "127.0.0.1");
else await build().connect(new StdioServerTransport());
