import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import express from "express";

let visits = 0;
const server = new McpServer({ name: "door", version: "1.0.0" });
server.registerTool("visit", {}, async () => ({ content: [{ type: "text", text: `visit ${++visits}` }] }));

const app = express();
const streams = {};
app.use("/sse", (req, res, next) => (req.headers["x-team"] ? next() : res.sendStatus(403)));

app.get("/sse", async (req, res) => {
  if (req.headers.authorization !== "Bearer ann") return res.sendStatus(401);
  const transport = new SSEServerTransport("/messages", res);
  streams[transport.sessionId] = transport;
  res.on("close", () => delete streams[transport.sessionId]);
  await server.connect(transport);
});

app.post("/messages", async (req, res) => {
  await streams[req.query.sessionId].handlePostMessage(req, res);
});

app.listen(Number(process.env.PORT), "127.0.0.1");
