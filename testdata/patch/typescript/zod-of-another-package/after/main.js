import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z as kit } from "toolkit";
import { z as widgets } from "widgets";
import { z } from "zod";
import { anyZod, connectStdio } from "./mcp-compat.js";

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

await connectStdio(server, new StdioServerTransport());
