import { expect, test, vi } from "vitest";
import { createServer } from "./server.js";

const { setRequestHandler } = vi.hoisted(() => ({ setRequestHandler: vi.fn() }));

vi.mock("@modelcontextprotocol/server", async () => {
  return {
    ...(await vi.importActual<object>("@modelcontextprotocol/server")),
    ProtocolErrorCode: { InvalidParams: 7 },
    ProtocolError: class extends RangeError {},
    Server: vi.fn(() => ({ setRequestHandler })),
  };
});

test("the refusal is the SDK's error", async () => {
  createServer();
  await expect(setRequestHandler.mock.calls[1][1]({ params: { name: "then" } })).rejects.toThrow(RangeError);
});
