import type { Tool } from "@modelcontextprotocol/server";

export type ToolInput = Tool["inputSchema"];
