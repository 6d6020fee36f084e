import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import * as types from "@modelcontextprotocol/sdk/types.js";

export async function askItself(): Promise<string> {
  const inner = new Server({ name: "inner", version: "1.0.0" }, { capabilities: { tools: {} } });
  inner.setRequestHandler(types.CallToolRequestSchema, async () => {
    await inner.close();
    return { content: [] };
  });
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "loft", version: "1.0.0" });
  await Promise.all([inner.connect(far), client.connect(near)]);
  try {
    await client.callTool({ name: "any" }, types.CallToolResultSchema, { timeout: 30_000 });
    return "answered";
  } catch (error) {
    if (error instanceof types.McpError && error.code === types.ErrorCode.ConnectionClosed) return "closed";
    if (error instanceof StreamableHTTPError && error.code === 404) return "missing";
    throw error;
  }
}
