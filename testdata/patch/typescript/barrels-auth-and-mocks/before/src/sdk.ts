export { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
export { StdioServerTransport as Stdio } from "@modelcontextprotocol/sdk/server/stdio.js";
export type { AuthInfo } from "@modelcontextprotocol/sdk/server/auth/types.js";
export * from "@modelcontextprotocol/sdk/types.js";
