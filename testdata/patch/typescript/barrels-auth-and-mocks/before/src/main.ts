import { guard, metadata } from "./auth.js";
import { ErrorCode, McpError, McpServer, Stdio, ToolSchema } from "./sdk.js";

const server = new McpServer({ name: "gate", version: "1.0.0" });

server.tool("knock", "Tries the guard", async () => {
  const statuses: number[] = [];
  const response = { set: () => response, json: () => response, status: (code: number) => (statuses.push(code), response) };
  await guard({ headers: { authorization: "Bearer nothing" } } as never, response as never, () => undefined);
  const facts = [statuses, new McpError(ErrorCode.InvalidParams, "").code, ToolSchema.safeParse({}).success];
  facts.push(Boolean(metadata.authorization_response_iss_parameter_supported));
  return { content: [{ type: "text", text: facts.join() }] };
});

await server.connect(new Stdio());
