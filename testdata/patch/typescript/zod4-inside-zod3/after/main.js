import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod/v4";
import { zod4 } from "./mcp-compat.js";

const server = new McpServer({ name: "scales", version: "1.0.0" });
server.registerTool(
  "weigh",
  { inputSchema: zod4({ grams: z.number().default(5).describe("The load") }), outputSchema: zod4({ kilos: z.number() }) },
  async ({ grams }) => ({ content: [], structuredContent: { kilos: grams / 1000 } }),
);
// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server);
serveStdio(() => Object.assign(server.server, pristine));
