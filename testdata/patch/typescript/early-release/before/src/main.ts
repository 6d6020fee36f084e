import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, CallToolResult, ListToolsRequestSchema, Tool } from "@modelcontextprotocol/sdk/types.js";

const WINDS = ["north", "south"] as const;
const tools: Tool[] = [
  { name: "grind", inputSchema: { type: "object", properties: { wind: { enum: WINDS } } }, category: "milling" },
];
const flour: CallToolResult = { content: [{ type: "text", text: "flour" }], isError: false };

const server = new Server({ name: "windmill", version: "1.0.0", capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, async () => ({
  content: [{ type: "text", text: `${flour.content[0].text}!` }],
}));

await server.connect(new StdioServerTransport());
