import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import express from "express";
import { addTools, text } from "./tools.js";

const server = new McpServer({ name: "entry", version: "1.0.0" });
addTools(server);

const visits: number[] = [];

server.registerTool("visit", {}, () => text(visits.push(1)));

const app = express();
app.post("/mcp", express.json(), async (req, res) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  res.on("close", () => transport.close());
  await server.connect(transport);
  await transport.handleRequest(req, res, req.body);
});

if (process.argv.includes("--stdio")) {
  await server.connect(new StdioServerTransport());
} else {
  app.listen(Number(process.env.PORT), "127.0.0.1");
}
