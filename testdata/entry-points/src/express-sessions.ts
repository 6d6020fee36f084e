import { randomUUID } from "node:crypto";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { isInitializeRequest } from "@modelcontextprotocol/sdk/types.js";
import express from "express";
import { createServer } from "./tools.js";

const port = Number(process.env.PORT);
const sessions = new Map<string, StreamableHTTPServerTransport>();
const app = express();
app.use(express.json());

app.all("/mcp", async (req, res) => {
  const sessionId = req.header("mcp-session-id");
  let transport = sessionId ? sessions.get(sessionId) : undefined;
  if (!transport) {
    if (sessionId || !isInitializeRequest(req.body)) {
      res.status(400).json({ error: "no session" });
      return;
    }
    // The only check of credentials is where a session starts.
    const user = req.header("x-user");
    if (!user) {
      res.status(401).json({ error: "who are you?" });
      return;
    }
    const created = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => randomUUID(),
      onsessioninitialized: (id) => void sessions.set(id, created),
      enableDnsRebindingProtection: true,
      allowedHosts: [`127.0.0.1:${port}`],
      allowedOrigins: ["https://app.example"],
    });
    transport = created;
    await createServer(user).connect(transport);
  }
  await transport.handleRequest(req, res, req.body);
});

app.listen(port, "127.0.0.1");
