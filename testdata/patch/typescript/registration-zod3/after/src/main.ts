import { completable, McpServer, ResourceTemplate } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { Workshop } from "./lookalike.js";
import { addTools } from "./tools.js";
import { zod3, zod3Config } from "./mcp-compat.js";

const server = new McpServer({ name: "forge", version: "1.0.0" });
const READ_ONLY = { readOnlyHint: true };
const size = { width: z.number().int().default(2) };

server.registerTool("bare", {}, () => ({ content: [{ type: "text", text: new Workshop().tool("file", "Flat", () => "!") }] }));
server.registerTool("hinted", { annotations: READ_ONLY }, () => ({ content: [] }));
server.registerTool("empty", {
  description: "Takes nothing",
  inputSchema: zod3({})
}, async (args) => ({ content: [{ type: "text", text: JSON.stringify(args) }] }));
server.registerTool("sized", {
  inputSchema: zod3(size),
  annotations: READ_ONLY
}, async ({ width }) => ({ content: [{ type: "text", text: `${width}` }] }));
server.registerTool(
  "quench",
  {
    description: `Cools a bar
in oil`,
    inputSchema: zod3({
      // Loose on purpose: zod 4 would refuse this id.
      id: z.string().uuid(),
      note: z.any(),
    }),
    annotations: { destructiveHint: true },
  },
  async ({ id }) => ({ content: [{ type: "text", text: id }] }),
);

const inputSchema = z.object({ grams: z.number() }).strict();
server.registerTool("weigh", { inputSchema: zod3(inputSchema), outputSchema: zod3({ kilos: z.number() }) }, async ({ grams }) => ({
  content: [{ type: "text", text: "weighed" }],
  structuredContent: { kilos: grams / 1000 },
}));

const config = { description: "Written elsewhere", inputSchema: { metal: z.enum(["iron", "tin"]) } };
server.registerTool("melt", zod3Config(config), async ({ metal }) => ({ content: [{ type: "text", text: metal.toUpperCase() }] }));

const metal = completable(z.string().describe("Which metal"), (start) => ["iron", "tin"].filter((it) => it.startsWith(start)));
server.registerPrompt("advice", {
  description: "Asks for advice",
  argsSchema: zod3({ metal, tone: z.string().optional() }),
}, ({ metal }) => ({
  messages: [{ role: "user", content: { type: "text", text: `How do I work ${metal}?` } }],
}));

server.registerResource("rules", "forge://rules", {}, async (uri) => ({ contents: [{ uri: uri.href, text: "Wear gloves" }] }));
server.registerResource("bar", new ResourceTemplate("forge://bars/{id}", { list: undefined }), { mimeType: "text/plain" }, (uri, { id }) => ({
  contents: [{ uri: uri.href, text: `bar ${id}` }],
}));

addTools(server);
// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server);
serveStdio(() => Object.assign(server.server, pristine));
