import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import { connectHttp, connectStdio, createTransport } from "./mcp-compat.js";

function build() {
  const server = new McpServer({ name: "trains", version: "1.0.0" });
  server.registerTool("next", {}, () => ({ content: [{ type: "text", text: "09:15" }] }));
  return server;
}

if (process.env.PORT) {
  createServer(async (req, res) => {
    const transport = createTransport(NodeStreamableHTTPServerTransport, { sessionIdGenerator: undefined, maxRequestBodySize: 4096 });
    await connectHttp(build(), transport);
    await transport.handleRequest(req, res);
  }).listen(Number(process.env.PORT), "127.0.0.1");
} else {
  const server = build();
  server.server.onclose = () => console.error("closed");
  await connectStdio(server, new StdioServerTransport());
}
