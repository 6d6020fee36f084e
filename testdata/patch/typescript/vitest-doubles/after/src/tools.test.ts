import { VariadicMcpServer as McpServer } from "./mcp-compat.js";
import {
  ProtocolError,
  ProtocolErrorCode,
  type RegisteredTool,
  SdkError,
  SdkErrorCode,
} from "@modelcontextprotocol/server";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { addTools, createServer, isTimeout } from "./server.js";

const registered: RegisteredTool = {
  enabled: true,
  handler: vi.fn(),
  executor: vi.fn(),
  enable: vi.fn(),
  disable: vi.fn(),
  update: vi.fn(),
  remove: vi.fn(),
};

test("the name has a default", () => {
  const registerTool = vi.fn((_name: string, _config: { inputSchema: z.ZodRawShape }) => registered);
  addTools({ registerTool } as unknown as McpServer);
  expect(z.object(registerTool.mock.calls[0][1].inputSchema).parse({})).toEqual({ name: "you" });
});

test("every tool is registered", () => {
  const spy = vi.spyOn(McpServer.prototype, "registerTool");
  createServer();
  expect(spy).toHaveBeenCalledTimes(1);
});

test("a timeout is told from other errors", () => {
  expect(isTimeout(new SdkError(SdkErrorCode.RequestTimeout, "Too slow"))).toBe(true);
  expect(isTimeout(new ProtocolError(ProtocolErrorCode.InternalError, "Broken"))).toBe(false);
});
