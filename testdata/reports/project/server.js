import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "folders", version: "1.0.0" });

server.tool("folders", "Lists the <b>open</b> folders — каталоги", async () => {
  const { roots } = await server.server.listRoots();
  return { content: roots.map((root) => ({ type: "text", text: root.uri })) };
});

await server.connect(new StdioServerTransport());
