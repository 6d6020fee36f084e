import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { addTools } from "./tools.js";

export const server = new McpServer({ name: "entry", version: "1.0.0" });
addTools(server);
