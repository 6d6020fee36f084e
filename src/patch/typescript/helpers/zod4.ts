import type { StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { z } from "zod/v4";

export type Zod4Shape = z.ZodRawShape;
export type Zod4Schema = z.core.$ZodType;
export type Zod4<Given> = Given extends Zod4Shape
  ? StandardSchemaWithJSON<unknown, z.infer<z.ZodObject<Given>>>
  : Given extends Zod4Schema
    ? StandardSchemaWithJSON<unknown, z.infer<Given>>
    : undefined;

/**
 * Lets the SDK use a zod 4 schema or shape that it cannot take as it is: one whose
 * type is too general for `registerTool`, or one from `zod/mini` or zod before 4.2.
 */
export function zod4<Given extends object | undefined>(given: Given): Zod4<Given>;
export function zod4(given: object | undefined): object | undefined {
  if (!given || (given as { adapted?: unknown }).adapted === true) return given;
  const schema = ("_zod" in given ? given : z.object(given as z.core.$ZodShape)) as z.ZodObject;
  const convert = (io: "input" | "output") => () =>
    schema.shape ? z.toJSONSchema(schema, { io }) : { type: "object", properties: {} };
  const jsonSchema = { input: convert("input"), output: convert("output") };
  // The SDK looks for completable prompt arguments in `shape`.
  return { adapted: true, shape: schema.shape, "~standard": { ...schema["~standard"], jsonSchema } };
}
