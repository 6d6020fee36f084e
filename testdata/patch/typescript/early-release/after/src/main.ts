import { Server, type Implementation } from "@modelcontextprotocol/server";
import { OpenCallToolResult as CallToolResult, OpenTool as Tool, uncheckedResult } from "./mcp-compat.js";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const WINDS = ["north", "south"] as const;
const tools: Tool[] = [
  { name: "grind", inputSchema: { type: "object", properties: { wind: { enum: WINDS } } }, category: "milling" },
];
const flour: CallToolResult = { content: [{ type: "text", text: "flour" }], isError: false };

const server = new Server({ name: "windmill", version: "1.0.0", capabilities: { tools: {} } } as Implementation, { capabilities: { tools: {} } });
server.setRequestHandler("tools/list", uncheckedResult(async () => ({ tools })));
server.setRequestHandler("tools/call", async () => ({
  content: [{ type: "text", text: `${flour.content[0].text}!` }],
}));

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server);
serveStdio(() => Object.assign(server, pristine));
