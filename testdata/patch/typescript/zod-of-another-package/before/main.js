import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z as kit } from "toolkit";
import { z as widgets } from "widgets";
import { z } from "zod";

const server = new McpServer({ name: "ferry", version: "1.0.0" });
const echo = async (given) => ({ content: [{ type: "text", text: JSON.stringify(given) }] });

server.tool("own", { seats: z.number() }, echo);

// Another package's schemas, made with the zod that it chose.
const booking = kit.object({ name: kit.string().describe("Who travels"), seats: kit.number().default(1) });
server.tool("book", "Books a crossing", booking.shape, echo);
server.tool("cabin", { deck: widgets.string() }, echo);

await server.connect(new StdioServerTransport());
