import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { connectStdio, parkQuestions, trackClient } from "./mcp-compat.js";

const server = new McpServer({ name: "till", version: "1.0.0" }, { capabilities: { logging: {} } });
trackClient(server);
parkQuestions(server);
const baskets = new Map();
const form = { message: "Who?", requestedSchema: { type: "object", properties: {} } };
const other = { ping: () => true, listRoots: () => [] };

server.server.oninitialized = async () => baskets.set(await server.server.elicitInput(form), await server.server.listRoots());

server.registerTool("pay", {}, async (extra) => {
  await server.sendLoggingMessage({ level: "info", data: [other.ping(), other.listRoots()] });
  await server.server.elicitInput({ message: "Sure?", requestedSchema: { type: "object", properties: {} } });
  await extra.mcpReq.send({ method: "sampling/createMessage", params: { includeContext: "thisServer" } });
  return { content: [{ type: "text", text: baskets.get(extra.sessionId) }] };
});

console.error(Object.keys(server._registeredTools));
await connectStdio(server, new StdioServerTransport());
