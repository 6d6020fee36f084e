import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "folders", version: "1.0.0" });

async function refresh() {
  const { roots } = await server.server.listRoots();
  folders = roots.map((root) => ({ type: "text", text: root.uri }));
}

let folders = [];
setInterval(refresh, 60_000);

server.tool("folders", "Lists the <b>open</b> folders — каталоги", async () => ({ content: folders }));

await server.connect(new StdioServerTransport());
