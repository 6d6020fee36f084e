import { createMcpHandler } from "mcp-handler";
import { z } from "zod";
import type { ServerCapabilities } from "@modelcontextprotocol/server";
import { atPath, zod3 } from "./mcp-compat.js";

const handler = atPath("/api/mcp", createMcpHandler(
  (server) => {
    server.registerTool("echo", {
      description: "Echoes",
      inputSchema: zod3({ name: z.string() }),
    }, async ({ name }, extra) => ({
      content: [{ type: "text", text: `${name} ${extra.mcpReq.signal.aborted}` }],
    }));
  },
  {
    verboseLogs: false,
    capabilities: { tools: { echo: { description: "Echoes" } } } as ServerCapabilities,
  },
));

export { handler as GET, handler as POST };
