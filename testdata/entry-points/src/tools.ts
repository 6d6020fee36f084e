import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

let tally = 0;

export const text = (value: unknown) => ({ content: [{ type: "text" as const, text: String(value) }] });

export function addTools(server: McpServer) {
  server.registerTool("echo", { inputSchema: { word: z.string() } }, async ({ word }) => {
    // Long enough for concurrent calls to overlap.
    await new Promise((resolve) => setTimeout(resolve, 50));
    return text(word);
  });
  server.registerTool("count", {}, () => text(++tally));
}

export function createServer(user = "nobody") {
  const server = new McpServer({ name: "entry", version: "1.0.0" });
  addTools(server);
  server.registerTool("whoami", {}, () => text(user));
  return server;
}
