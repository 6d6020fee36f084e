import { serve } from "@hono/node-server";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { addTools } from "./tools.js";

export const server = new McpServer({ name: "entry", version: "1.0.0" });
addTools(server);
const transport = new WebStandardStreamableHTTPServerTransport();
await server.connect(transport);

serve({ fetch: (request) => transport.handleRequest(request), port: Number(process.env.PORT), hostname: "127.0.0.1" });
