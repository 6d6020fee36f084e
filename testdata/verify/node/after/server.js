import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, createMcpHandler } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const has = (fault) => (process.env.FAULTS ?? "").split(",").includes(fault);
const say = (text) => ({ content: [{ type: "text", text }] });
let calls = 0;

/** A schema that is advertised, and never enforced. */
function unchecked(schema) {
  const { jsonSchema } = schema["~standard"];
  return { "~standard": { version: 1, vendor: "unchecked", jsonSchema, validate: (value) => ({ value }) } };
}

function build() {
  const instructions = has("instructions") ? undefined : "Ask for a city.";
  const server = new McpServer({ name: "weather", version: "1.0.0" }, { instructions });
  const place = z.object({ city: z.string() });
  server.registerTool("forecast", { inputSchema: place, annotations: { readOnlyHint: true } }, ({ city }) => {
    if (city === "Atlantis") throw new Error(has("error-text") ? "Internal error" : "no such city");
    return say(`Sunny in ${city}`);
  });
  const note = z.object({ note: z.string() });
  server.registerTool("remember", { inputSchema: has("validation") ? unchecked(note) : note }, () => say("Noted"));
  const temperature = z.object(has("schema") ? {} : { degrees: z.number() });
  server.registerTool("convert", { inputSchema: temperature }, ({ degrees }) => say(`${degrees + 273}`));
  server.registerTool("count", {}, async () => {
    await pause(100);
    return say(`${++calls}`);
  });
  server.registerTool("ticket", {}, () => say(JSON.stringify({ id: randomUUID(), queue: "north" })));
  return server;
}

const shared = build();
const factory = has("shared") ? () => shared : build;
const options = has("old-clients") ? { legacy: "reject" } : {};

if (process.env.PORT) {
  const handle = toNodeHandler(createMcpHandler(factory, options));
  createServer((request, response) => {
    const skipsGuard = has("origin") && request.headers["mcp-method"];
    if (request.headers.origin && !skipsGuard) return void response.writeHead(403).end();
    void handle(request, response);
  }).listen(Number(process.env.PORT), "127.0.0.1");
} else {
  // Long enough for a prober to lose patience, which must not change what the fallback meets.
  if (has("shared")) await pause(3200);
  serveStdio(factory, options);
}
