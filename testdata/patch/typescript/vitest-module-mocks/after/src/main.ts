import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { createServer } from "./server.js";
import { serveFactory } from "./mcp-compat.js";

await serveFactory(createServer, new StdioServerTransport());
