import { Client } from "@modelcontextprotocol/client";
import { WebSocketClientTransport } from "./mcp-compat.js";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import "./socket.js";

const server = new McpServer({ name: "relay", version: "1.0.0" });

server.registerTool("upstream", {}, async () => {
  const client = new Client({ name: "relay", version: "1.0.0" });
  await client.connect(new WebSocketClientTransport(new URL("ws://upstream.invalid")));
  const text = client.getServerVersion()?.name ?? "";
  await client.close();
  return { content: [{ type: "text", text }] };
});

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server);
serveStdio(() => Object.assign(server.server, pristine));
