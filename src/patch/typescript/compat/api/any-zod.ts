import type { StandardSchemaV1, StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { z as z3 } from "zod/v3";
import { z as z4 } from "zod/v4";
import { zodToJsonSchema } from "zod-to-json-schema";

export type AnyZodSchema = { _output: unknown } | { _zod: { output: unknown } };
export type AnyZodShape = Record<string, AnyZodSchema>;
type Parsed<Given> = Given extends { _zod: { output: infer Output } } | { _output: infer Output }
  ? Output
  : { [Key in keyof Given]: Parsed<Given[Key]> };
export type AnyZod<Given> = Given extends object ? StandardSchemaWithJSON<unknown, Parsed<Given>> : undefined;

/**
 * Lets the SDK use a schema or shape of either zod 3 or zod 4, for those whose version another
 * package decides. Clients see the JSON Schema and the validation that SDK 1.x gave them.
 */
export function anyZod<Given extends object | undefined>(source: Given): AnyZod<Given> {
  const given = source as { adapted?: unknown } | undefined;
  if (!given || given.adapted === true) return given as never;
  const isSchema = "_def" in given || "_zod" in given;
  const parts = isSchema ? [given] : Object.values(given as Record<string, object>);
  const isZod4 = parts.every((part) => "_zod" in part);
  const asObject = (): unknown => (isZod4 ? z4.object(given as never) : z3.object(given as never));
  const schema = (isSchema ? given : asObject()) as z3.AnyZodObject;
  // Each copy of zod 4 may keep descriptions in a registry of its own.
  const override = ({ zodSchema, jsonSchema }: { zodSchema: object; jsonSchema: object }): void => {
    const { description } = zodSchema as { description?: string };
    if (description) Object.assign(jsonSchema, { description });
  };
  const convert = (io: "input" | "output") => (): unknown => {
    if (!schema.shape || parts.length === 0) return { type: "object", properties: {} };
    if (isZod4) return z4.toJSONSchema(schema as unknown as z4.ZodType, { io, target: "draft-7", override });
    return zodToJsonSchema(schema as never, { strictUnions: true, pipeStrategy: io });
  };
  const validate = async (value: unknown): Promise<StandardSchemaV1.Result<unknown>> => {
    const parsed = await schema.safeParseAsync(value);
    return parsed.success ? { value: parsed.data } : { issues: (parsed as z3.SafeParseError<unknown>).error.issues };
  };
  const jsonSchema = { input: convert("input"), output: convert("output") };
  const standard = { version: 1, vendor: "zod", validate, jsonSchema };
  // The SDK looks for completable prompt arguments in `shape`.
  return { adapted: true, shape: schema.shape as unknown, "~standard": standard } as never;
}
