import type { StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { z } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";

export type Zod3Shape = z.ZodRawShape;
export type Zod3Schema = z.ZodTypeAny;
export type Zod3<Given> = Given extends Zod3Shape
  ? StandardSchemaWithJSON<unknown, z.infer<z.ZodObject<Given>>>
  : Given extends Zod3Schema
    ? StandardSchemaWithJSON<unknown, z.infer<Given>>
    : undefined;

/**
 * Lets the SDK use a zod 3 schema or shape, which it would otherwise refuse.
 * Clients see the JSON Schema and the validation that SDK 1.x gave them.
 * Moving to zod 4 makes this unnecessary, but changes both.
 */
export function zod3<Given extends object | undefined>(given: Given): Zod3<Given>;
export function zod3(given: object | undefined): object | undefined {
  if (!given || (given as { adapted?: unknown }).adapted === true) return given;
  const isSchema = "safeParseAsync" in given;
  const schema = (isSchema ? given : z.object(given as z.ZodRawShape)) as z.AnyZodObject;
  const hasFields = isSchema ? "shape" in given : Object.keys(given).length > 0;
  const convert = (pipeStrategy: "input" | "output") => () =>
    hasFields
      ? zodToJsonSchema(schema as never, { strictUnions: true, pipeStrategy })
      : { type: "object", properties: {} };
  const validate = async (value: unknown) => {
    const parsed = await schema.safeParseAsync(value);
    return parsed.success ? { value: parsed.data } : { issues: (parsed as z.SafeParseError<unknown>).error.issues };
  };
  const jsonSchema = { input: convert("input"), output: convert("output") };
  // The SDK looks for completable prompt arguments in `shape`.
  return { adapted: true, shape: schema.shape, "~standard": { version: 1, vendor: "zod3", validate, jsonSchema } };
}
