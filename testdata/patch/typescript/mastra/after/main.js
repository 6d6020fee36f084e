import { createTool } from "@mastra/core/tools";
import { MCPServer } from "@mastra/mcp";
import { z } from "zod";

const echo = createTool({
  id: "echo",
  description: "Says the name",
  inputSchema: z.object({ name: z.string() }),
  execute: async ({ name }) => name,
});

const server = new MCPServer({
  protocolVersion: "2026-07-28",
  name: "greeter",
  version: "1.0.0",
  tools: { echo },
});
await server.startStdio();
