import { keyedBy, type ToolCallback, VariadicMcpServer as McpServer } from "./mcp-compat.js";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const server = new McpServer({ name: "toll", version: "1.0.0" });
const seen: string[] = [];
const say = (value: unknown) => ({ content: [{ type: "text" as const, text: JSON.stringify(value) }] });

const original = server.tool.bind(server);
server.tool = ((...args: Parameters<McpServer["tool"]>) => {
  seen.push(args[0]);
  return original(...args);
}) as McpServer["tool"];

function add<Args extends z.ZodRawShape>(name: string, shape: Args, callback: ToolCallback<Args>) {
  server.tool(name, "Generic", shape, callback);
}

const register = server.registerTool.bind(server);
register("bound", { inputSchema: { axles: z.number() } }, async ({ axles }, extra) => say([axles, extra.signal.aborted]));
server.registerTool("direct", { inputSchema: { axles: z.number() } }, async ({ axles }) => say(axles + 1));
const noted: McpServer["registerTool"] = (name, config, callback) => {
  seen.push(`${name}: ${config.description}`);
  return server.registerTool(name, config, callback);
};
noted("noted", { description: "Noted", inputSchema: { axles: z.number() } }, async ({ axles }) => say(axles + 2));
const prompted: McpServer["registerPrompt"] = (name, config, callback) => server.registerPrompt(name, config, callback);
prompted("lane", { argsSchema: { lane: z.string() } }, ({ lane }) => ({ description: lane, messages: [] }));
server.tool("seen", { readOnlyHint: true }, async () => say(seen));
add("fee", { axles: z.number() }, async ({ axles }) => say(axles * 2));
server.prompt("sign", { text: z.string() }, ({ text }) => ({ messages: [{ role: "user", content: { type: "text", text } }] }));
server.resource("rates", "toll://rates", (uri) => ({ contents: [{ uri: uri.href, text: "2 an axle" }] }));

const OpenGate = z.object({ method: z.literal("toll/open"), params: z.object({ lane: z.number().default(1) }) });
server.server.setRequestHandler(...keyedBy(OpenGate, async (request) => ({ opened: request.params.lane })));

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server);
serveStdio(() => Object.assign(server.server, pristine));
