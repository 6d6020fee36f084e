import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import * as z from "zod/v4";
import { connectStdio, zod4 } from "./mcp-compat.js";

const server = new McpServer({ name: "scales", version: "1.0.0" });
server.registerTool(
  "weigh",
  { inputSchema: zod4({ grams: z.number().default(5).describe("The load") }), outputSchema: zod4({ kilos: z.number() }) },
  async ({ grams }) => ({ content: [], structuredContent: { kilos: grams / 1000 } }),
);
await connectStdio(server, new StdioServerTransport());
