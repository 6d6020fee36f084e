import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const say = (text) => ({ content: [{ type: "text", text }] });
let calls = 0;

function build() {
  const server = new McpServer({ name: "weather", version: "1.0.0" }, { instructions: "Ask for a city." });
  server.registerTool("forecast", { inputSchema: { city: z.string() }, annotations: { readOnlyHint: true } }, ({ city }) => {
    if (city === "Atlantis") throw new Error("no such city");
    return say(`Sunny in ${city}`);
  });
  server.registerTool("remember", { inputSchema: { note: z.string() } }, () => say("Noted"));
  server.registerTool("convert", { inputSchema: { degrees: z.number() } }, ({ degrees }) => say(`${degrees + 273}`));
  server.registerTool("count", {}, async () => {
    await pause(100);
    return say(`${++calls}`);
  });
  server.registerTool("ticket", {}, () => say(JSON.stringify({ id: randomUUID(), queue: "north" })));
  return server;
}

if (process.env.PORT) {
  createServer(async (request, response) => {
    if (request.headers.origin) return void response.writeHead(403).end();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await build().connect(transport);
    await transport.handleRequest(request, response);
  }).listen(Number(process.env.PORT), "127.0.0.1");
} else {
  await build().connect(new StdioServerTransport());
}
