// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod/v4";

/**
 * Gives the SDK a zod 4 schema or shape with the JSON Schema (draft 7) that SDK 1.x sent for it.
 * It also takes those that `registerTool` refuses: generic shapes, `zod/mini`, and zod before 4.2.
 */
export function zod4(given) {
  const source = given;
  if (!source || source.adapted === true) return source;
  const whole = "_zod" in source ? source : z.object(source);
  const schema = whole;
  const toJson = (io) => () => {
    if (!schema.shape) return { type: "object", properties: {} };
    return z.toJSONSchema(schema, { io, target: "draft-7" });
  };
  const jsonSchema = { input: toJson("input"), output: toJson("output") };
  const standard = { ...schema["~standard"], jsonSchema };
  // The SDK looks for completable prompt arguments in `shape`.
  return { adapted: true, shape: schema.shape, "~standard": standard };
}

/** Like `server.connect(transport)`, and serves 2026-07-28 clients too. */
export async function connectStdio(server, transport) {
  const core = "registerTool" in server ? server.server : server;
  const base = Object.getPrototypeOf(core);
  const idle = { ...core };
  // A method that was replaced on the instance would not act on a copy.
  for (const key in idle) if (key in base) Reflect.deleteProperty(idle, key);
  await server.connect(transport);
  const { onmessage: serveOld, onclose: disconnect } = transport;
  const start = () => Promise.resolve();
  transport.onmessage = (message, extra) => {
    const isRequest = "id" in message && "method" in message;
    if (!isRequest) return serveOld?.(message, extra);
    const meta = message.params?._meta ?? {};
    let target = transport;
    if (message.method === "server/discover") {
      // A copy answers, since the client may yet fall back to `initialize`.
      const copy = Object.setPrototypeOf({ ...idle }, base);
      target = { start, close: start, send: transport.send.bind(transport) };
      serveStdio(() => copy, { transport: target });
    } else if ("io.modelcontextprotocol/protocolVersion" in meta) {
      disconnect?.();
      transport.start = start;
      serveStdio(() => server, { transport });
    } else transport.onmessage = serveOld;
    target.onmessage?.(message, extra);
  };
}
