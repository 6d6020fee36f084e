import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { mock } from "node:test";

const server = new McpServer({ name: "double", version: "1.0.0" });
export const spy = mock.method(server, "tool");
