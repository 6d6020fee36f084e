import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { addTools } from "./tools.js";

const server = new McpServer({ name: "entry", version: "1.0.0" }, { capabilities: { logging: {} } });
addTools(server);

await server.connect(new StdioServerTransport());
await server.sendLoggingMessage({ level: "info", data: "started" });
