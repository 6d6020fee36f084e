import { expect, vi } from "vitest";

vi.mock("@modelcontextprotocol/sdk/types.js", () => ({ McpError: class {} }));

const fakeServer = { tool: vi.fn() };
expect(fakeServer).toBeDefined();
