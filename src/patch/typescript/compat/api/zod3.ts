import { z } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";
import type { Zod3, Zod3Shape } from "./zod3-types.js";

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
