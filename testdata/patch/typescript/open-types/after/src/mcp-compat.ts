// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import type {
  GetPromptResult,
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceMetadata,
  ResourceTemplateType,
  StandardSchemaWithJSON,
  TextContent,
  Tool,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";

/** Until SDK 1.24, any further field of a protocol object could be read or set, at any depth. */
export type Open<T> = T extends (infer Item)[]
  ? Open<Item>[]
  : T extends object
    ? { [Key in keyof T]: Open<T[Key]> } & Record<string, unknown>
    : T;

export type OpenGetPromptResult = Open<GetPromptResult>;

export type OpenPrompt = Open<Prompt>;

export type OpenReadResourceResult = Open<ReadResourceResult>;

export type OpenResource = Open<Resource>;

export type OpenResourceTemplate = Open<ResourceTemplateType>;

export type OpenTextContent = Open<TextContent>;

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

export type OpenResourceMetadata = Open<ResourceMetadata>;

/** Gives the SDK a zod 3 shape, with the JSON Schema that clients had. */
export function zod3<Shape extends z.ZodRawShape>(
  shape: Shape,
): StandardSchemaWithJSON<unknown, z.infer<z.ZodObject<Shape>>> {
  const schema = z.object(shape);
  const toJson = (pipeStrategy: "input" | "output") => () => {
    if (Object.keys(shape).length === 0) return { properties: {} };
    const options = { strictUnions: true, pipeStrategy };
    return zodToJsonSchema(schema as never, options);
  };
  const jsonSchema = { input: toJson("input"), output: toJson("output") };
  const standard = { ...schema["~standard"], jsonSchema };
  return Object.create(schema, { "~standard": { value: standard } }) as never;
}
