import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { describe, isLive, report, sift, tasks } from "./work.js";

const server = new McpServer({ name: "mill", version: "1.0.0" });
const say = (value: unknown) => ({ content: [{ type: "text" as const, text: JSON.stringify(value) }] });

server.tool("direct", (extra) => say([extra.signal.aborted, typeof extra.requestId, extra.authInfo?.token]));
server.tool("pattern", { sacks: z.number() }, ({ sacks }, { signal, sendNotification: send, authInfo }) =>
  say([sacks, signal.aborted, typeof send, authInfo]),
);
server.tool("passed", async (extra) => say(await report(extra)));
server.tool("shared", (extra) => say([isLive(extra), isLive({ signal: AbortSignal.abort() })]));
server.tool("stored", (extra) => say(tasks.map((task) => task({ name: "grind", extra }))));
server.tool("headers", (extra) => say(extra.requestInfo?.headers["x-grain"] ?? "none"));
server.tool("own-type", {}, (_args, { signal }: { signal: AbortSignal }) => say(signal.aborted));
server.tool("typed", (extra) => say(sift.run({ mesh: 1 }, extra)));
server.tool("named", {}, describe);
server.resource("sack", new ResourceTemplate("mill://{id}", { list: undefined }), (uri, _variables, extra) => ({
  contents: [{ uri: uri.href, text: String(extra.signal.aborted) }],
}));

await server.connect(new StdioServerTransport());
