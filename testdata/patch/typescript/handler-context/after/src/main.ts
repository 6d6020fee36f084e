import { McpServer, ResourceTemplate, type ServerContext } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { describe, isLive, report, sift, tasks } from "./work.js";
import { flatContext, withFlatContext } from "./mcp-compat.js";

const server = new McpServer({ name: "mill", version: "1.0.0" });
const say = (value: unknown) => ({ content: [{ type: "text" as const, text: JSON.stringify(value) }] });

server.registerTool("direct", {}, (extra) => say([extra.mcpReq.signal.aborted, typeof extra.mcpReq.id, extra.http?.authInfo?.token]));
server.registerTool("pattern", { inputSchema: z.object({ sacks: z.number() }) }, ({ sacks }, { mcpReq: { signal, notify: send }, http: { authInfo } = {} }) =>
  say([sacks, signal.aborted, typeof send, authInfo]),
);
server.registerTool("passed", {}, async (extra) => say(await report(extra)));
server.registerTool("shared", {}, (extra) => say([isLive(flatContext(extra)), isLive({ signal: AbortSignal.abort() })]));
server.registerTool("stored", {}, (extra) => say(tasks.map((task) => task({ name: "grind", extra: flatContext(extra) }))));
server.registerTool("headers", {}, (extra) => say(flatContext(extra).requestInfo?.headers["x-grain"] ?? "none"));
server.registerTool("own-type", { inputSchema: z.object({}) }, (_args, context: ServerContext) => {
  const { signal }: { signal: AbortSignal } = flatContext(context);
  return say(signal.aborted);
});
server.registerTool("typed", {}, (extra) => say(sift.run({ mesh: 1 }, flatContext(extra))));
server.registerTool("named", { inputSchema: z.object({}) }, withFlatContext(describe));
server.registerResource("sack", new ResourceTemplate("mill://{id}", { list: undefined }), {}, (uri, _variables, extra) => ({
  contents: [{ uri: uri.href, text: String(extra.mcpReq.signal.aborted) }],
}));

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server);
serveStdio(() => Object.assign(server.server, pristine));
