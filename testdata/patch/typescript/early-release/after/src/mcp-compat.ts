// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import type { CallToolResult, Tool } from "@modelcontextprotocol/server";

/** Until SDK 1.24, any further field of a protocol object could be read or set, at any depth. */
export type Open<T> = T extends (infer Item)[]
  ? Open<Item>[]
  : T extends object
    ? { [Key in keyof T]: Open<T[Key]> } & Record<string, unknown>
    : T;

export type OpenCallToolResult = Open<CallToolResult>;

/** A tool as SDK 1.x typed it. The new `Tool` takes only plain JSON types in `properties`. */
export type LooseTool = Omit<Tool, "inputSchema"> & {
  inputSchema: {
    [key: string]: unknown;
    type: "object";
    properties?: Record<string, unknown>;
    required?: string[];
  };
};

export type OpenTool = Open<LooseTool>;

/** Lets a handler return any object, as SDK 1.x did. It only changes a type. */
export function uncheckedResult<Message, Context>(
  handler: (request: Message, context: Context) => unknown,
): (request: Message, context: Context) => never {
  return handler as never;
}
