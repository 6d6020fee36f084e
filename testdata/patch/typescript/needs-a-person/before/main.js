import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "till", version: "1.0.0" }, { capabilities: { logging: {} } });
const baskets = new Map();
const form = { message: "Who?", requestedSchema: { type: "object", properties: {} } };
const other = { ping: () => true, listRoots: () => [] };

server.server.oninitialized = async () => baskets.set(await server.server.elicitInput(form), await server.server.listRoots());

server.tool("pay", async (extra) => {
  await server.sendLoggingMessage({ level: "info", data: [other.ping(), other.listRoots()] });
  await server.server.elicitInput({ message: "Sure?", requestedSchema: { type: "object", properties: {} } });
  await extra.sendRequest({ method: "sampling/createMessage", params: { includeContext: "thisServer" } });
  return { content: [{ type: "text", text: baskets.get(extra.sessionId) }] };
});

console.error(Object.keys(server._registeredTools));
await server.connect(new StdioServerTransport());
