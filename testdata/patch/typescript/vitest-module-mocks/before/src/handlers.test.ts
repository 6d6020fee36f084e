import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, test, vi } from "vitest";
import { createServer } from "./server.js";

const { setRequestHandler } = vi.hoisted(() => ({ setRequestHandler: vi.fn() }));

vi.mock("@modelcontextprotocol/sdk/server/index.js", () => ({
  Server: vi.fn(() => ({ setRequestHandler })),
}));

test("an unknown tool is refused", async () => {
  createServer();
  expect(setRequestHandler).toHaveBeenCalledWith(ListToolsRequestSchema, expect.any(Function));
  const handler = setRequestHandler.mock.calls.find(([key]) => key === CallToolRequestSchema)?.[1];
  const request = CallToolRequestSchema.parse({ method: "tools/call", params: { name: "then" } });
  await expect(handler(request)).rejects.toMatchObject({ code: -32602 });
});
