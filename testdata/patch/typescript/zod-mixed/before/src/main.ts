import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { z as z3 } from "zod/v3";

const server = new McpServer({ name: "ferry", version: "1.0.0" });
const say = (text: string) => ({ content: [{ type: "text" as const, text }] });

server.tool("newer", { seats: z.number(), deck: z.string().optional() }, async ({ seats, deck }) =>
  say(seats.toFixed(1) + (deck ?? "")),
);
const older = { description: "From before the upgrade", inputSchema: z3.object({ name: z3.string().default("you") }) };
server.registerTool("older", older, async ({ name }) => say(name.toUpperCase()));

await server.connect(new StdioServerTransport());
