import { expect, test, vi } from "vitest";
import { createServer } from "./server.js";

const { setRequestHandler } = vi.hoisted(() => ({ setRequestHandler: vi.fn() }));

vi.mock("@modelcontextprotocol/sdk/server/index.js", () => {
  return { Server: vi.fn(() => ({ setRequestHandler })) };
});
vi.mock("@modelcontextprotocol/sdk/types.js", () => ({
  CallToolRequestSchema: {},
  ListToolsRequestSchema: {},
  ErrorCode: { InvalidParams: 7 },
  McpError: class extends RangeError {},
}));

test("the refusal is the SDK's error", async () => {
  createServer();
  await expect(setRequestHandler.mock.calls[1][1]({ params: { name: "then" } })).rejects.toThrow(RangeError);
});
