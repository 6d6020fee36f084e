import type { McpServerFactory, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

/** Like `serveStdio`, but an error in building the server shows at start-up. */
export async function serveFactory(build: () => ReturnType<McpServerFactory>, transport: Transport): Promise<void> {
  const unused = [await build()];
  serveStdio(() => unused.pop() ?? build(), { transport });
}
