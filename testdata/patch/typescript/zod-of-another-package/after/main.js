import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z as kit } from "toolkit";
import { z as widgets } from "widgets";
import { z } from "zod";
import { anyZod } from "./mcp-compat.js";

const server = new McpServer({ name: "ferry", version: "1.0.0" });
const echo = async (given) => ({ content: [{ type: "text", text: JSON.stringify(given) }] });

server.registerTool("own", { inputSchema: { seats: z.number() } }, echo);

// Another package's schemas, made with the zod that it chose.
const booking = kit.object({ name: kit.string().describe("Who travels"), seats: kit.number().default(1) });
server.registerTool("book", {
  description: "Books a crossing",
  inputSchema: anyZod(booking.shape)
}, echo);
server.registerTool("cabin", { inputSchema: anyZod({ deck: widgets.string() }) }, echo);

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server);
serveStdio(() => Object.assign(server.server, pristine));
