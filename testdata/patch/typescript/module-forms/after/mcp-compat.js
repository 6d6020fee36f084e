// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
const { serveStdio } = require("@modelcontextprotocol/server/stdio");
const { z } = require("zod");
const { zodToJsonSchema } = require("zod-to-json-schema");

/** Like `server.connect(transport)`, and serves 2026-07-28 clients too. */
async function connectStdio(server, transport) {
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

/** Gives the SDK a zod 3 shape, with the JSON Schema that clients had. */
function zod3(shape) {
  const schema = z.object(shape);
  const toJson = (pipeStrategy) => () => {
    if (Object.keys(shape).length === 0) return { properties: {} };
    const options = { strictUnions: true, pipeStrategy };
    return zodToJsonSchema(schema, options);
  };
  const jsonSchema = { input: toJson("input"), output: toJson("output") };
  const standard = { ...schema["~standard"], jsonSchema };
  return Object.create(schema, { "~standard": { value: standard } });
}

module.exports = { connectStdio, zod3 };
