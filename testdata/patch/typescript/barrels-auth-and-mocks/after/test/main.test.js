import { expect, vi } from "vitest";

vi.mock("@modelcontextprotocol/server", async () => ({
  ...(await vi.importActual("@modelcontextprotocol/server")),
  ProtocolError: class {},
}));

const fakeServer = { registerTool: vi.fn() };
expect(fakeServer).toBeDefined();
