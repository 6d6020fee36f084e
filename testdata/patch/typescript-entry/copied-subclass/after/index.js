import { createServer } from "node:http";
import { VariadicMcpServer as McpServer, copyable, copyOf, connectHttp } from "./mcp-compat.js";
import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";

const say = (text) => async () => ({ content: [{ type: "text", text }] });
const server = copyable(McpServer, { name: "tram", version: "1.0.0" });
const add = (...given) => server.tool(...given);

server.registerTool("first", {}, say("05:30"));
add("last", say("23:50"));

createServer(async (req, res) => {
  const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await connectHttp(copyOf(server), transport);
  await transport.handleRequest(req, res);
}).listen(process.env.PORT, "127.0.0.1");
