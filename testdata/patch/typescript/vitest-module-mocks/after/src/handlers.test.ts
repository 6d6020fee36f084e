import { CallToolRequestSchema } from "@modelcontextprotocol/core";
import { expect, test, vi } from "vitest";
import { createServer } from "./server.js";

const { setRequestHandler } = vi.hoisted(() => ({ setRequestHandler: vi.fn() }));

vi.mock("@modelcontextprotocol/server", async () => ({
  ...(await vi.importActual<object>("@modelcontextprotocol/server")),
  Server: vi.fn(() => ({ setRequestHandler })),
}));

test("an unknown tool is refused", async () => {
  createServer();
  expect(setRequestHandler).toHaveBeenCalledWith("tools/list", expect.any(Function));
  const handler = setRequestHandler.mock.calls.find(([key]) => key === "tools/call")?.[1];
  const request = CallToolRequestSchema.parse({ method: "tools/call", params: { name: "then" } });
  await expect(handler(request)).rejects.toMatchObject({ code: -32602 });
});
