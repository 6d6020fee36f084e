// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import type {
  BaseToolCallback,
  CallToolResult,
  ServerContext,
  StandardSchemaWithJSON,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";

export type Zod3Shape = z.ZodRawShape;
export type Zod3Schema = z.ZodTypeAny;
export type Zod3<Given> = Given extends Zod3Shape
  ? StandardSchemaWithJSON<unknown, z.infer<z.ZodObject<Given>>>
  : Given extends Zod3Schema
    ? StandardSchemaWithJSON<unknown, z.infer<Given>>
    : undefined;

// Each schema is converted once, however many servers are built with it.
const zod3Schemas = new WeakMap<object, unknown>();

/** Gives the SDK a zod 3 schema or shape, as clients knew it from SDK 1.x. */
export function zod3<Given extends object | undefined>(given: Given): Zod3<Given> {
  const source = given as { adapted?: unknown } | undefined;
  if (!source || source.adapted === true) return source as never;
  if (zod3Schemas.has(source)) return zod3Schemas.get(source) as never;
  const isSchema = "safeParseAsync" in source;
  const whole: unknown = isSchema ? source : z.object(source as Zod3Shape);
  const schema = whole as z.AnyZodObject;
  const toJson = (pipeStrategy: "input" | "output"): (() => unknown) => {
    const fields = isSchema ? "shape" in source : Object.keys(source).length;
    const options = { strictUnions: true, pipeStrategy };
    let json: unknown = fields ? undefined : { type: "object", properties: {} };
    return () => (json ??= zodToJsonSchema(schema as never, options));
  };
  const validate = async (value: unknown): Promise<object> => {
    const parsed = await schema.safeParseAsync(value);
    if (parsed.success) return { value: parsed.data };
    return { issues: (parsed as z.SafeParseError<unknown>).error.issues };
  };
  const jsonSchema = { input: toJson("input"), output: toJson("output") };
  const standard = { version: 1, vendor: "zod3", validate, jsonSchema };
  const added = { adapted: { value: true }, "~standard": { value: standard } };
  const adapted: unknown = Object.create(schema, added);
  zod3Schemas.set(source, adapted);
  return adapted as never;
}

type Zod3Key = "inputSchema" | "outputSchema" | "argsSchema";
type Zod3Config<Config> = {
  [K in keyof Config]: K extends Zod3Key ? Zod3<Required<Config>[K]> : Config[K];
};

/** Applies `zod3` to each schema in the configuration of a tool or a prompt. */
export function zod3Config<Config extends object>(config: Config): Zod3Config<Config> {
  const given = config as Partial<Record<Zod3Key, Zod3Shape>>;
  return {
    ...config,
    inputSchema: zod3(given.inputSchema),
    outputSchema: zod3(given.outputSchema),
    argsSchema: zod3(given.argsSchema),
  } as Zod3Config<Config>;
}

export type ToolCallback<Args = undefined> = BaseToolCallback<CallToolResult, ServerContext, Zod3<Args>>;
