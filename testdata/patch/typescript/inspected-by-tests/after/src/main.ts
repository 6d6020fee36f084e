import { VariadicMcpServer as McpServer, connectStdio } from "./mcp-compat.js";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const server = new McpServer({ name: "survey", version: "1.0.0" });
server.tool("mark", { point: z.tuple([z.number(), z.number()]) }, ({ point }, extra) => ({
  content: [{ type: "text", text: `${point.join()} ${extra.mcpReq.signal.aborted}` }],
}));

await connectStdio(server, new StdioServerTransport());
