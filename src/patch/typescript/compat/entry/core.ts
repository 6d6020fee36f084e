import type { McpServer } from "@modelcontextprotocol/server";

export type AnyServer = McpServer | McpServer["server"];

/** The protocol-level server, which McpServer wraps. */
export function coreOf(server: AnyServer): McpServer["server"] {
  return "registerTool" in server ? server.server : server;
}
