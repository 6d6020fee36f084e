import { createMcpHandler } from "mcp-handler";
import { z } from "zod";

const handler = createMcpHandler(
  (server) => {
    server.tool("echo", "Echoes", { name: z.string() }, async ({ name }, extra) => ({
      content: [{ type: "text", text: `${name} ${extra.signal.aborted}` }],
    }));
  },
  {
    capabilities: { tools: { echo: { description: "Echoes" } } },
  },
  { basePath: "/api", verboseLogs: false, maxDuration: 60, disableSse: true },
);

export { handler as GET, handler as POST };
