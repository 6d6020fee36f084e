import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, InitializeRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const serverInfo = { name: "desk", version: "1.0.0" };
const capabilities = { tools: {} };
const server = new Server(serverInfo, { capabilities });
const steps: string[] = [];

server.setRequestHandler(InitializeRequestSchema, async ({ params }) => {
  await new Promise((resolve) => setImmediate(resolve));
  steps.push(params.clientInfo.name);
  return { protocolVersion: params.protocolVersion, capabilities, serverInfo };
});
server.oninitialized = () => {
  steps.push("ready");
};
server.setRequestHandler(CallToolRequestSchema, async () => ({ content: [{ type: "text", text: steps.join(" ") }] }));

await server.connect(new StdioServerTransport());
