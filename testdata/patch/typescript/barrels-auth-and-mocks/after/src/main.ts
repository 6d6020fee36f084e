import { guard, metadata } from "./auth.js";
import { ErrorCode, McpError, McpServer, Stdio, ToolSchema } from "./sdk.js";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const server = new McpServer({ name: "gate", version: "1.0.0" });

server.registerTool("knock", { description: "Tries the guard" }, async () => {
  const statuses: number[] = [];
  const response = { set: () => response, json: () => response, status: (code: number) => (statuses.push(code), response) };
  await guard({ headers: { authorization: "Bearer nothing" } } as never, response as never, () => undefined);
  const facts = [statuses, new McpError(ErrorCode.InvalidParams, "").code, ToolSchema.safeParse({}).success];
  facts.push(Boolean(metadata.authorization_response_iss_parameter_supported));
  return { content: [{ type: "text", text: facts.join() }] };
});

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server);
serveStdio(() => Object.assign(server.server, pristine), { transport: new Stdio() });
