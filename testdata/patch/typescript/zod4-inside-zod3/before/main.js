import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as z from "zod/v4";

const server = new McpServer({ name: "scales", version: "1.0.0" });
server.registerTool(
  "weigh",
  { inputSchema: { grams: z.number().default(5).describe("The load") }, outputSchema: { kilos: z.number() } },
  async ({ grams }) => ({ content: [], structuredContent: { kilos: grams / 1000 } }),
);
await server.connect(new StdioServerTransport());
