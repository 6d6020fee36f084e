import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { anyZod, anyZodConfig } from "./mcp-compat.js";

const server = new McpServer({ name: "ferry", version: "1.0.0" });
const say = (text: string) => ({ content: [{ type: "text" as const, text }] });

server.registerTool("newer", { inputSchema: anyZod({ seats: z.number(), deck: z.string().optional() }) }, async ({ seats, deck }) =>
  say(seats.toFixed(1) + (deck ?? "")),
);
const older = { description: "From before the upgrade", inputSchema: z3.object({ name: z3.string().default("you") }) };
server.registerTool("older", anyZodConfig(older), async ({ name }) => say(name.toUpperCase()));

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server);
serveStdio(() => Object.assign(server.server, pristine));
