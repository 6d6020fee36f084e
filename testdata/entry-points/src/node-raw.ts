import { randomUUID } from "node:crypto";
import http from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer, text } from "./tools.js";

const sessions = new Map<string, StreamableHTTPServerTransport>();

function transportFor(id: string | undefined) {
  if (id) return sessions.get(id);
  const newId = randomUUID();
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => newId });
  sessions.set(newId, transport);
  const server = createServer();
  server.registerTool("sessions", {}, () => text(sessions.size));
  server.connect(transport).catch(console.error);
  transport.onclose = () => void sessions.delete(newId);
  return transport;
}

http
  .createServer(async (req, res) => {
    const transport = transportFor(req.headers["mcp-session-id"] as string | undefined);
    if (!transport) return void res.writeHead(404).end();
    await transport.handleRequest(req, res);
  })
  .listen(Number(process.env.PORT), "127.0.0.1");
