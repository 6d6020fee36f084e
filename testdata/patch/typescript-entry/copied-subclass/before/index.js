import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const say = (text) => async () => ({ content: [{ type: "text", text }] });
const server = new McpServer({ name: "tram", version: "1.0.0" });
const add = (...given) => server.tool(...given);

server.registerTool("first", {}, say("05:30"));
add("last", say("23:50"));

createServer(async (req, res) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(req, res);
}).listen(process.env.PORT, "127.0.0.1");
