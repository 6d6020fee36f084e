import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server";

/** Until SDK 1.24, any field of a content block could be read or set without checking its `type`. */
export type OpenCallToolResult = { [Key in keyof CallToolResult as Exclude<Key, "content">]: CallToolResult[Key] } & {
  content: (ContentBlock & Record<string, unknown>)[];
};
