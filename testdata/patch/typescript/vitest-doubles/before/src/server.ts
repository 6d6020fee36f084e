import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { ErrorCode, McpError, SetLevelRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

export function addTools(server: McpServer): void {
  server.registerTool("greet", { inputSchema: { name: z.string().default("you") } }, async ({ name }) => ({
    content: [{ type: "text", text: `Hello, ${name}` }],
  }));
}

export function createServer(): McpServer {
  const server = new McpServer({ name: "greeter", version: "1.0.0" }, { capabilities: { logging: {} } });
  server.server.setRequestHandler(SetLevelRequestSchema, async () => {
    throw new McpError(ErrorCode.InvalidParams, "The level is fixed");
  });
  addTools(server);
  return server;
}

export const isTimeout = (error: unknown) => error instanceof McpError && error.code === ErrorCode.RequestTimeout;
