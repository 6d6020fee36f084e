import { guard } from "./auth.js";
import { ErrorCode, McpError, McpServer, Stdio, ToolSchema } from "./sdk.js";
import { connectStdio } from "./mcp-compat.js";

const server = new McpServer({ name: "gate", version: "1.0.0" });

server.registerTool("knock", { description: "Tries the guard" }, async () => {
  const statuses: number[] = [];
  const response = { set: () => response, json: () => response, status: (code: number) => (statuses.push(code), response) };
  await guard({ headers: { authorization: "Bearer nothing" } } as never, response as never, () => undefined);
  const facts = [statuses, new McpError(ErrorCode.InvalidParams, "").code, ToolSchema.safeParse({}).success];
  return { content: [{ type: "text", text: facts.join() }] };
});

await connectStdio(server, new Stdio());
