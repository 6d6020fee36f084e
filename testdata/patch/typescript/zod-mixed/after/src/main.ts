import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { anyZod, anyZodConfig, connectStdio } from "./mcp-compat.js";

const server = new McpServer({ name: "ferry", version: "1.0.0" });
const say = (text: string) => ({ content: [{ type: "text" as const, text }] });

server.registerTool("newer", { inputSchema: anyZod({ seats: z.number(), deck: z.string().optional() }) }, async ({ seats, deck }) =>
  say(seats.toFixed(1) + (deck ?? "")),
);
const older = { description: "From before the upgrade", inputSchema: z3.object({ name: z3.string().default("you") }) };
server.registerTool("older", anyZodConfig(older), async ({ name }) => say(name.toUpperCase()));

await connectStdio(server, new StdioServerTransport());
