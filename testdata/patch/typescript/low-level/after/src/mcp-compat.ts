// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import type { McpServer, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

/** Lets a handler return any object, as SDK 1.x did. It only changes a type. */
export function uncheckedResult<Message, Context>(
  handler: (request: Message, context: Context) => unknown,
): (request: Message, context: Context) => never {
  return handler as never;
}

/** Like `server.connect(transport)`, and serves 2026-07-28 clients too. */
export async function connectStdio(server: McpServer | McpServer["server"], transport: Transport): Promise<void> {
  const core = "registerTool" in server ? server.server : server;
  const base = Object.getPrototypeOf(core) as object;
  const idle: object = Object.assign({}, core);
  // A method that was replaced on the instance would not act on a copy.
  for (const key in idle) if (key in base) Reflect.deleteProperty(idle, key);
  await server.connect(transport);
  const { onmessage: serveOld, onclose: disconnect } = transport;
  const start = (): Promise<void> => Promise.resolve();
  transport.onmessage = (message, extra) => {
    const isRequest = "id" in message && "method" in message;
    if (!isRequest) return serveOld?.(message, extra);
    const meta = message.params?._meta ?? {};
    let target = transport;
    if (message.method === "server/discover") {
      // A copy answers, since the client may yet fall back to `initialize`.
      const copy: unknown = Object.setPrototypeOf({ ...idle }, base);
      target = { start, close: start, send: transport.send.bind(transport) };
      serveStdio(() => copy as typeof core, { transport: target });
    } else if ("io.modelcontextprotocol/protocolVersion" in meta) {
      disconnect?.();
      transport.start = start;
      serveStdio(() => server, { transport });
    } else transport.onmessage = serveOld;
    target.onmessage?.(message, extra);
  };
}
