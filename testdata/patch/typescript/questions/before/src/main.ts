import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { ListRootsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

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
  let client = "unknown";
  server.server.oninitialized = () => {
    client = server.server.getClientVersion()?.name ?? "nameless";
  };
  server.registerTool("purge", { inputSchema: { name: z.string() } }, async ({ name }, extra) => {
    const draft = ++drafts;
    const first = await confirm(server, `Purge ${name}?`);
    await server.sendLoggingMessage({ level: "info", data: first });
    const second = await confirm(server, "Really?");
    return say(`${draft} ${name} ${first} ${second}${extra.signal.aborted ? " aborted" : ""}`);
  });
  server.registerTool("where", {}, async (extra) => {
    const { roots } = await extra.sendRequest({ method: "roots/list" }, ListRootsResultSchema);
    return say(roots[0].uri);
  });
  server.registerTool("who", {}, async () => say(client));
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
