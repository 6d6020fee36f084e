import type { LooseTool } from "./loose-tool.js";
import type { Open } from "./open.js";

export type OpenTool = Open<LooseTool>;
