import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { runHandshake, trackClient, uncheckedResult } from "./mcp-compat.js";

const serverInfo = { name: "desk", version: "1.0.0" };
const capabilities = { tools: {} };
const server = new Server(serverInfo, { capabilities });
trackClient(server);
runHandshake(server);
const steps: string[] = [];

server.setRequestHandler("initialize", uncheckedResult(async ({ params }) => {
  await new Promise((resolve) => setImmediate(resolve));
  steps.push(params.clientInfo.name);
  return { protocolVersion: params.protocolVersion, capabilities, serverInfo };
}));
server.oninitialized = () => {
  steps.push("ready");
};
server.setRequestHandler("tools/call", async () => ({ content: [{ type: "text", text: steps.join(" ") }] }));

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server);
serveStdio(() => Object.assign(server, pristine));
