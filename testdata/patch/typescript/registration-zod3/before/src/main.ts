import { completable } from "@modelcontextprotocol/sdk/server/completable.js";
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { Workshop } from "./lookalike.js";
import { addTools } from "./tools.js";

const server = new McpServer({ name: "forge", version: "1.0.0" });
const READ_ONLY = { readOnlyHint: true };
const size = { width: z.number().int().default(2) };

server.tool("bare", () => ({ content: [{ type: "text", text: new Workshop().tool("file", "Flat", () => "!") }] }));
server.tool("hinted", READ_ONLY, () => ({ content: [] }));
server.tool("empty", "Takes nothing", {}, async (args) => ({ content: [{ type: "text", text: JSON.stringify(args) }] }));
server.tool("sized", size, READ_ONLY, async ({ width }) => ({ content: [{ type: "text", text: `${width}` }] }));
server.tool(
  "quench",
  `Cools a bar
in oil`,
  {
    // Loose on purpose: zod 4 would refuse this id.
    id: z.string().uuid(),
    note: z.any(),
  },
  { destructiveHint: true },
  async ({ id }) => ({ content: [{ type: "text", text: id }] }),
);

const inputSchema = z.object({ grams: z.number() }).strict();
server.registerTool("weigh", { inputSchema, outputSchema: { kilos: z.number() } }, async ({ grams }) => ({
  content: [{ type: "text", text: "weighed" }],
  structuredContent: { kilos: grams / 1000 },
}));

const config = { description: "Written elsewhere", inputSchema: { metal: z.enum(["iron", "tin"]) } };
server.registerTool("melt", config, async ({ metal }) => ({ content: [{ type: "text", text: metal.toUpperCase() }] }));

const metal = completable(z.string().describe("Which metal"), (start) => ["iron", "tin"].filter((it) => it.startsWith(start)));
server.prompt("advice", "Asks for advice", { metal, tone: z.string().optional() }, ({ metal }) => ({
  messages: [{ role: "user", content: { type: "text", text: `How do I work ${metal}?` } }],
}));

server.resource("rules", "forge://rules", async (uri) => ({ contents: [{ uri: uri.href, text: "Wear gloves" }] }));
server.resource("bar", new ResourceTemplate("forge://bars/{id}", { list: undefined }), { mimeType: "text/plain" }, (uri, { id }) => ({
  contents: [{ uri: uri.href, text: `bar ${id}` }],
}));

addTools(server);
await server.connect(new StdioServerTransport());
