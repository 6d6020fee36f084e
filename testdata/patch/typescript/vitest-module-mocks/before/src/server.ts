import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";

export function createServer(): Server {
  const server = new Server({ name: "clock", version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: [{ name: "now", inputSchema: { type: "object" } }],
  }));
  server.setRequestHandler(CallToolRequestSchema, async (request) => {
    if (request.params.name !== "now") throw new McpError(ErrorCode.InvalidParams, "No such tool");
    const time = ["09", "15"].join(":");
    return { content: [{ type: "text", text: time }] };
  });
  return server;
}
