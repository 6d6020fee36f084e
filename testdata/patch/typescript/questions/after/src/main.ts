import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/server";
import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import { ListRootsResultSchema } from "@modelcontextprotocol/core";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { connectHttp, parkQuestions, runInitializedHook, trackClient } from "./mcp-compat.js";

const say = (text: string) => ({ content: [{ type: "text" as const, text }] });
let drafts = 0;

async function confirm(server: McpServer, message: string): Promise<string> {
  if (!server.server.getClientCapabilities()?.elicitation?.form) return "unasked";
  try {
    const answer = await server.server.elicitInput({
      message,
      requestedSchema: { type: "object", properties: { stage: { type: "string" } } },
    });
    return answer.action;
  } catch {
    return "failed";
  }
}

function build(): McpServer {
  const server = new McpServer({ name: "pantry", version: "1.0.0" }, { capabilities: { logging: {} } });
  trackClient(server);
  runInitializedHook(server);
  parkQuestions(server);
  let client = "unknown";
  server.server.oninitialized = () => {
    client = server.server.getClientVersion()?.name ?? "nameless";
  };
  server.registerTool("purge", { inputSchema: z.object({ name: z.string() }) }, async ({ name }, extra) => {
    const draft = ++drafts;
    const first = await confirm(server, `Purge ${name}?`);
    await server.sendLoggingMessage({ level: "info", data: first });
    const second = await confirm(server, "Really?");
    return say(`${draft} ${name} ${first} ${second}${extra.mcpReq.signal.aborted ? " aborted" : ""}`);
  });
  server.registerTool("where", {}, async (extra) => {
    const { roots } = await extra.mcpReq.send({ method: "roots/list" }, ListRootsResultSchema);
    return say(roots[0].uri);
  });
  server.registerTool("who", {}, async () => say(client));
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
