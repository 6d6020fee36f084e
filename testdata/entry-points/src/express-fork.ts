import { randomUUID } from "node:crypto";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { isInitializeRequest } from "@modelcontextprotocol/sdk/types.js";
import express from "express";
import { createServer } from "./tools.js";

const sessions = new Map<string, StreamableHTTPServerTransport>();
const app = express();
app.use(express.json());

app.all("/mcp", async (req, res) => {
  const user = req.header("x-user");
  if (!user) {
    res.status(401).json({ error: "who are you?" });
    return;
  }
  const sessionId = req.header("mcp-session-id");
  let transport = sessionId ? sessions.get(sessionId) : undefined;
  if (!transport) {
    if (sessionId || !isInitializeRequest(req.body)) {
      res.status(400).json({ error: "no session" });
      return;
    }
    const created = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => randomUUID(),
      onsessioninitialized: (id) => void sessions.set(id, created),
      enableJsonResponse: false,
    });
    transport = created;
    const server = createServer(user);
    await server.connect(transport);
  }
  await transport.handleRequest(req, res, req.body);
});

app.listen(Number(process.env.PORT), "127.0.0.1");
