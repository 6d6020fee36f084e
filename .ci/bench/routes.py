#!/usr/bin/env python3
"""The CPU that a new client's call costs through the HTTP code that `patch` writes, beside a route written by hand.

    python3 .ci/bench/routes.py

It needs npm. It uses the release binary, unless MCP_MIGRATE names another.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import BINARY

MOST_COST = 1.1
ROUNDS = 5

START = """import express from "express";
import { z } from "zod";
function build() {
  const server = new McpServer({ name: "bench", version: "1" });
  const inputSchema = z.object({ text: z.string() });
  server.registerTool("echo", { inputSchema }, ({ text }) => ({ content: [{ type: "text", text }] }));
  return server;
}
export const app = express().use(express.json());
"""
OLD = """import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
START
app.post("/mcp", async (req, res) => {
  const server = build();
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined OPTIONS });
  await server.connect(transport);
  await transport.handleRequest(req, res, req.body);
});
""".replace("START", START)
BY_HAND = """import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
START
const serve = toNodeHandler(createMcpHandler(build));
app.post("/mcp", (req, res) => serve(req, res, req.body));
""".replace("START", START)

# The server is a child process, so that the client's own work is not counted.
MEASURE = """import { fork } from "node:child_process";
import { once } from "node:events";
if (process.send) {
  const listener = (await import(process.argv[2])).app.listen(0, "127.0.0.1");
  await once(listener, "listening");
  process.on("message", () => process.send(process.cpuUsage())).send(listener.address().port);
} else {
  const child = fork(process.argv[1], [process.argv[2]]);
  const [port] = await once(child, "message");
  const key = "io.modelcontextprotocol/";
  const _meta = { [key + "protocolVersion"]: "2026-07-28", [key + "clientCapabilities"]: {} };
  const params = { name: "echo", arguments: { text: "hello" }, _meta };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  Object.assign(headers, { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": "echo" });
  const used = async (calls) => {
    for (let call = 0; call < calls; call++) {
      const reply = await (await fetch(`http://127.0.0.1:${port}/mcp`, { method: "POST", headers, body })).text();
      if (!reply.includes("hello")) throw new Error(reply);
    }
    child.send("usage");
    const [{ user, system }] = await once(child, "message");
    return user + system;
  };
  const warm = await used(200);
  console.log(((await used(500)) - warm) / 500);
  child.kill();
}
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        dependencies = {"@modelcontextprotocol/sdk": "^1.26.0", "express": "^5.1.0", "zod": "^4.2.0"}
        (folder / "package.json").write_text(json.dumps({"type": "module", "dependencies": dependencies}))
        (folder / "fork.js").write_text(OLD.replace(" OPTIONS", ""))
        (folder / "helper.js").write_text(OLD.replace(" OPTIONS", ", allowedHosts: []"))
        patch = [os.environ.get("MCP_MIGRATE", str(BINARY)), "patch", "--write"]
        for command in (patch, ["npm", "install", "--no-audit", "--no-fund"]):
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        (folder / "by-hand.js").write_text(BY_HAND)
        (folder / "measure.js").write_text(MEASURE)
        costs: dict[str, list[float]] = {"by-hand": [], "fork": [], "helper": []}
        for _ in range(ROUNDS):
            for route, samples in costs.items():
                samples.append(float(subprocess.check_output(["node", "measure.js", f"./{route}.js"], cwd=folder)))
    medians = {route: statistics.median(samples) for route, samples in costs.items()}
    print("| Route | CPU for a call, µs | Against by-hand |\n|---|---|---|")
    for route, cost in medians.items():
        print(f"| {route} | {cost:.0f} | {cost / medians['by-hand']:.2f} |")
    if max(medians.values()) > MOST_COST * medians["by-hand"]:
        sys.exit(f"A patched route costs over {MOST_COST} times as much as the route written by hand.")


if __name__ == "__main__":
    main()
