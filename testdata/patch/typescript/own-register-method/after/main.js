import { VariadicMcpServer as McpServer } from "./mcp-compat.js";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

class Kiosk extends McpServer {
  registerTool({ name, fields, run }) {
    this.tool(name, "Sold at the kiosk", fields, async (given) => ({ content: [{ type: "text", text: run(given) }] }));
  }
}

const kiosk = new Kiosk({ name: "kiosk", version: "1.0.0" });
kiosk.registerTool({ name: "stamp", fields: { count: z.number() }, run: ({ count }) => `${count} stamps` });
// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, kiosk.server);
serveStdio(() => Object.assign(kiosk.server, pristine));
