import type { McpServer, Server, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

/**
 * Serves clients of every revision over stdio. The first server is built now, so that a start-up
 * error still stops the process; a client that tries discovery and falls back gets a second one.
 */
export async function serveFactory(
  build: () => McpServer | Server | Promise<McpServer | Server>,
  transport: Transport,
): Promise<void> {
  const unused = [await build()];
  serveStdio(() => unused.pop() ?? build(), { transport });
}
