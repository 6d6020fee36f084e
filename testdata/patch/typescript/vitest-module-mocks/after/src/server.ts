import { Server, ProtocolErrorCode, ProtocolError, type ListToolsResult } from "@modelcontextprotocol/server";

export function createServer(): Server {
  const server = new Server({ name: "clock", version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", async (): Promise<ListToolsResult> => ({
    tools: [{ name: "now", inputSchema: { type: "object" } }],
  }));
  server.setRequestHandler("tools/call", async (request) => {
    if (request.params.name !== "now") throw new ProtocolError(ProtocolErrorCode.InvalidParams, "No such tool");
    const time = ["09", "15"].join(":");
    return { content: [{ type: "text", text: time }] };
  });
  return server;
}
