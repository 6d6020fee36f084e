import {
  McpServer,
  ResourceTemplate,
  type ToolAnnotations,
  type ResourceMetadata as McpResourceMetadata,
  type LoggingMessageNotificationParams,
} from "@modelcontextprotocol/server";
import { type OpenResourceMetadata as ResourceMetadata, zod3 } from "./mcp-compat.js";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { firstLine, greeting, page, shelf } from "./library.js";

const server = new McpServer({ name: "library", version: "1.0.0" }, { capabilities: { logging: {} } });
const owned: ResourceMetadata = { description: "The rules", owner: "desk" };

server.registerResource("shelf", "library://shelf", { name: "Every book", mimeType: "text/plain" } as McpResourceMetadata, (uri) => page(uri.href));
server.registerResource("rules", "library://rules", owned, (uri) => page(uri.href));
server.registerResource("hours", "library://hours", { mimeType: "text/plain" }, (uri) => page(uri.href));
server.registerResource(
  "book",
  new ResourceTemplate("library://book/{id}", { list: () => ({ resources: shelf }) }),
  { name: "One book" } as McpResourceMetadata,
  (uri) => page(uri.href),
);

server.registerTool("quote", {
  inputSchema: zod3({ id: z.string() }),
  annotations: { readOnlyHint: true, category: "reading" } as ToolAnnotations,
}, ({ id }) => ({
  content: [{ type: "text", text: firstLine(id) }],
}));
server.registerTool("count", { inputSchema: zod3({ id: z.string() }), annotations: { category: "stock" } as ToolAnnotations }, async () => {
  await server.server.sendLoggingMessage({ level: "info", data: "counting", at: 0 } as LoggingMessageNotificationParams);
  return { content: [{ type: "text", text: `${shelf.length} by ${shelf[0].author}` }] };
});
server.registerPrompt("greet", {}, () => greeting());

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server);
serveStdio(() => Object.assign(server.server, pristine));
