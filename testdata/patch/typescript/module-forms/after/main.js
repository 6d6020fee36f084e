#!/usr/bin/env node
"use strict";
const mcp = require("@modelcontextprotocol/server");
const types = require("@modelcontextprotocol/server");
const Stdio = require("@modelcontextprotocol/server/stdio").StdioServerTransport;
const { ErrorCode } = require("./codes");
const { ToolSchema } = require("@modelcontextprotocol/core");
const { serveStdio } = require("@modelcontextprotocol/server/stdio");

const server = new mcp.McpServer({ name: "pier", version: "1.0.0" });
for (const name of ["moor"]) require(`./plugins/${name}`)(server);

/** @returns {Promise<import("@modelcontextprotocol/server").CallToolResult>} */
async function check() {
  const [{ ProtocolError }] = await Promise.all([Promise.resolve(require("@modelcontextprotocol/server"))]);
  const error = new ProtocolError(types.ProtocolErrorCode.InvalidParams, ErrorCode.Tide);
  const facts = [error.code, error.name === "ProtocolError", ToolSchema.safeParse({}).success];
  return { content: [{ type: "text", text: facts.join() }] };
}

server.registerTool("check", { description: "Checks the errors" }, check);
// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server);
serveStdio(() => Object.assign(server.server, pristine));
