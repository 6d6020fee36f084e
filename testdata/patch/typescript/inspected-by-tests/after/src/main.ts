import { VariadicMcpServer as McpServer } from "./mcp-compat.js";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const server = new McpServer({ name: "survey", version: "1.0.0" });
server.tool("mark", { point: z.tuple([z.number(), z.number()]) }, ({ point }, extra) => ({
  content: [{ type: "text", text: `${point.join()} ${extra.mcpReq.signal.aborted}` }],
}));

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server);
serveStdio(() => Object.assign(server.server, pristine));
