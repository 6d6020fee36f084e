import { McpServer, type Server } from "@modelcontextprotocol/server";

/** The protocol-level server, which McpServer wraps. */
export function coreOf(server: McpServer | Server): Server {
  return server instanceof McpServer ? server.server : server;
}
