import {
  Server,
  ProtocolErrorCode,
  ProtocolError,
  type Resource,
  type ListToolsResult,
} from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { askItself } from "./client.js";
import { connectStdio, uncheckedResult } from "./mcp-compat.js";

const server = new Server(
  { name: "loft", version: "1.0.0" },
  { capabilities: { tools: {}, prompts: {}, resources: {} } },
);
const resources: Resource[] = [{ uri: "loft://birds", name: "birds" }];
const reply = (text: string) => ({ content: [{ type: "text", text }] });

server.setRequestHandler("tools/list", async (): Promise<ListToolsResult> => ({
  tools: [
    { name: "release", inputSchema: { type: "object", properties: { bird: { type: "string" } } } },
    { name: "wait", inputSchema: { type: "object", properties: { hours: { type: "number" } } } },
  ],
}));
server.setRequestHandler("resources/list", async () => ({ resources }));
server.setRequestHandler("prompts/list", () => ({ prompts: [] }));
server.setRequestHandler("tools/call", uncheckedResult(async (request) => {
  if (request.params.name === "wait") throw new ProtocolError(-32001 /* RequestTimeout */, "No bird came back");
  if (request.params.name !== "release") throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "No such tool");
  return reply(await askItself());
}));

await connectStdio(server, new StdioServerTransport());
