import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { WebSocketClientTransport } from "@modelcontextprotocol/sdk/client/websocket.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import "./socket.js";

const server = new McpServer({ name: "relay", version: "1.0.0" });

server.registerTool("upstream", {}, async () => {
  const client = new Client({ name: "relay", version: "1.0.0" });
  await client.connect(new WebSocketClientTransport(new URL("ws://upstream.invalid")));
  const text = client.getServerVersion()?.name ?? "";
  await client.close();
  return { content: [{ type: "text", text }] };
});

await server.connect(new StdioServerTransport());
