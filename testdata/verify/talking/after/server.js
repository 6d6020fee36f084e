import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { NodeStreamableHTTPServerTransport, toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, createMcpHandler, inputRequired, inputResponse } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const has = (fault) => (process.env.FAULTS ?? "").split(",").includes(fault);
const say = (text) => ({ content: [{ type: "text", text }] });
const form = { message: "Wipe everything?", requestedSchema: { type: "object", properties: {} } };

function build() {
  const server = new McpServer({ name: "archive", version: "1.0.0" }, { capabilities: { logging: {} } });
  server.registerTool("wipe", {}, ({ mcpReq }) => {
    if (has("question") && !server.server.getClientCapabilities()?.elicitation) return say("Wiped");
    const answer = inputResponse(mcpReq.inputResponses, "sure");
    if (answer.kind !== "elicit") return inputRequired({ inputRequests: { sure: inputRequired.elicit(form) } });
    return say(answer.action === "accept" || has("decline") ? "Wiped" : "Kept");
  });
  server.registerTool("index", {}, async ({ mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    if (progressToken && !has("progress")) {
      await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress: 1 } });
    }
    if (!has("logs")) await mcpReq.log("info", `Done at ${Date.now()}`);
    server.sendToolListChanged();
    if (!has("changes")) handler.notify.toolsChanged();
    return say("Indexed");
  });
  return server;
}

/** The least that serves HTTP+SSE, which the SDK's main packages no longer do. */
function eventTransport(response, id) {
  const send = (event, data) => response.write(`event: ${event}\ndata: ${data}\n\n`);
  return {
    start: async () => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      send("endpoint", `/messages?sessionId=${id}`);
    },
    send: async (message) => send("message", JSON.stringify(message)),
    close: async () => response.end(),
  };
}

const handler = createMcpHandler(build, { legacy: "reject" });
const serveNewClient = toNodeHandler(handler);
const sessions = new Map();
let newSessions = 0;

async function route(request, response) {
  const url = new URL(request.url, "http://localhost");
  if (url.pathname === "/sse" && request.method === "GET" && !has("sse")) {
    const id = randomUUID();
    sessions.set(id, eventTransport(response, id));
    return build().connect(sessions.get(id));
  }
  if (url.pathname === "/messages") {
    sessions.get(url.searchParams.get("sessionId")).onmessage(JSON.parse(await text(request)));
    return response.writeHead(202).end();
  }
  if (url.pathname !== "/api/mcp") return response.writeHead(404).end();
  let transport = sessions.get(request.headers["mcp-session-id"]);
  if (!transport && has("limit") && ++newSessions > 100) return response.writeHead(429).end();
  if (!transport && has("session")) response.setHeader("mcp-session-id", randomUUID());
  if (request.headers["mcp-method"]) return serveNewClient(request, response);
  if (!transport) {
    transport = new NodeStreamableHTTPServerTransport({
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
else serveStdio(build);
