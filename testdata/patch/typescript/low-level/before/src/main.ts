import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  ListPromptsRequestSchema,
  ListResourcesRequestSchema,
  ListToolsRequestSchema,
  McpError,
  type Resource,
} from "@modelcontextprotocol/sdk/types.js";
import { askItself } from "./client.js";

const server = new Server(
  { name: "loft", version: "1.0.0" },
  { capabilities: { tools: {}, prompts: {}, resources: {} } },
);
const resources: Resource[] = [{ uri: "loft://birds", name: "birds" }];
const reply = (text: string) => ({ content: [{ type: "text", text }] });

server.setRequestHandler(ListToolsRequestSchema, async () => ({
  tools: [
    { name: "release", inputSchema: { type: "object", properties: { bird: { type: "string" } } } },
    { name: "wait", inputSchema: { type: "object", properties: { hours: { type: "number" } } } },
  ],
}));
server.setRequestHandler(ListResourcesRequestSchema, async () => ({ resources }));
server.setRequestHandler(ListPromptsRequestSchema, () => ({ prompts: [] }));
server.setRequestHandler(CallToolRequestSchema, async (request) => {
  if (request.params.name === "wait") throw new McpError(ErrorCode.RequestTimeout, "No bird came back");
  if (request.params.name !== "release") throw new McpError(ErrorCode.MethodNotFound, "No such tool");
  return reply(await askItself());
});

await server.connect(new StdioServerTransport());
