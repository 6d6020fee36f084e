import { VariadicMcpServer as McpServer } from "./mcp-compat.js";
import { ProtocolError, ProtocolErrorCode, SdkError, SdkErrorCode } from "@modelcontextprotocol/server";
import { z } from "zod";

export function addTools(server: McpServer): void {
  server.registerTool("greet", { inputSchema: { name: z.string().default("you") } }, async ({ name }) => ({
    content: [{ type: "text", text: `Hello, ${name}` }],
  }));
}

export function createServer(): McpServer {
  const server = new McpServer({ name: "greeter", version: "1.0.0" }, { capabilities: { logging: {} } });
  server.server.setRequestHandler("logging/setLevel", async () => {
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, "The level is fixed");
  });
  addTools(server);
  return server;
}

export const isTimeout = (error: unknown) => error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
