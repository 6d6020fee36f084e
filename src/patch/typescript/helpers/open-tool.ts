import type { LooseTool } from "./loose-tool.js";

/** Until SDK 1.24, a tool could have any further field. */
export type OpenTool = LooseTool & Record<string, unknown>;
