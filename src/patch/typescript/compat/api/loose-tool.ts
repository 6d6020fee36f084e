import type { Tool } from "@modelcontextprotocol/server";

/** A tool as SDK 1.x typed it. The new `Tool` takes only plain JSON types in `properties`. */
export type LooseTool = Omit<Tool, "inputSchema"> & {
  inputSchema: {
    [key: string]: unknown;
    type: "object";
    properties?: Record<string, unknown>;
    required?: string[];
  };
};
