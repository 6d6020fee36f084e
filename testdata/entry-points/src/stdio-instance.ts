import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { addTools } from "./tools.js";

class App {
  private readonly mcp = new McpServer({ name: "entry", version: "1.0.0" }, { capabilities: { logging: {} } });

  async run(): Promise<void> {
    addTools(this.mcp);
    const transport = new StdioServerTransport();
    await this.mcp.connect(transport);
    this.mcp.server.onerror = (error) => console.error(error);
  }
}

await new App().run();
