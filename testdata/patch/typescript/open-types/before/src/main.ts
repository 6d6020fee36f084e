import { McpServer, ResourceTemplate, type ResourceMetadata } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { firstLine, greeting, page, shelf } from "./library.js";

const server = new McpServer({ name: "library", version: "1.0.0" }, { capabilities: { logging: {} } });
const owned: ResourceMetadata = { description: "The rules", owner: "desk" };

server.resource("shelf", "library://shelf", { name: "Every book", mimeType: "text/plain" }, (uri) => page(uri.href));
server.resource("rules", "library://rules", owned, (uri) => page(uri.href));
server.resource("hours", "library://hours", { mimeType: "text/plain" }, (uri) => page(uri.href));
server.resource(
  "book",
  new ResourceTemplate("library://book/{id}", { list: () => ({ resources: shelf }) }),
  { name: "One book" },
  (uri) => page(uri.href),
);

server.tool("quote", { id: z.string() }, { readOnlyHint: true, category: "reading" }, ({ id }) => ({
  content: [{ type: "text", text: firstLine(id) }],
}));
server.registerTool("count", { inputSchema: { id: z.string() }, annotations: { category: "stock" } }, async () => {
  await server.server.sendLoggingMessage({ level: "info", data: "counting", at: 0 });
  return { content: [{ type: "text", text: `${shelf.length} by ${shelf[0].author}` }] };
});
server.prompt("greet", () => greeting());

await server.connect(new StdioServerTransport());
