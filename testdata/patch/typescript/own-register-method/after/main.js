import { VariadicMcpServer as McpServer, connectStdio } from "./mcp-compat.js";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

class Kiosk extends McpServer {
  registerTool({ name, fields, run }) {
    this.tool(name, "Sold at the kiosk", fields, async (given) => ({ content: [{ type: "text", text: run(given) }] }));
  }
}

const kiosk = new Kiosk({ name: "kiosk", version: "1.0.0" });
kiosk.registerTool({ name: "stamp", fields: { count: z.number() }, run: ({ count }) => `${count} stamps` });
await connectStdio(kiosk, new StdioServerTransport());
