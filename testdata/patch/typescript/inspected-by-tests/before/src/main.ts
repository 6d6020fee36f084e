import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "survey", version: "1.0.0" });
server.tool("mark", { point: z.tuple([z.number(), z.number()]) }, ({ point }, extra) => ({
  content: [{ type: "text", text: `${point.join()} ${extra.signal.aborted}` }],
}));

await server.connect(new StdioServerTransport());
