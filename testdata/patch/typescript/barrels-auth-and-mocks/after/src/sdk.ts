export { McpServer } from "@modelcontextprotocol/server";
export { StdioServerTransport as Stdio } from "@modelcontextprotocol/server/stdio";
export type { AuthInfo } from "@modelcontextprotocol/server";
export * from "@modelcontextprotocol/server";
export * from "@modelcontextprotocol/core";
export { ProtocolError as McpError } from "@modelcontextprotocol/server";
export { ProtocolErrorCode as ErrorCode } from "@modelcontextprotocol/server";
