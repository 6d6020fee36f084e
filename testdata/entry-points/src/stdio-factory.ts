import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { createServer } from "./tools.js";

function build() {
  if (process.argv.includes("--misconfigured")) throw new Error("API_KEY is not set");
  return createServer();
}

const server = build();
await server.connect(new StdioServerTransport());
