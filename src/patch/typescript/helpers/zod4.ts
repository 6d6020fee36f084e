import type { StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { z } from "zod/v4";

type Converted<Output> = StandardSchemaWithJSON<unknown, Output>;

/**
 * Lets the SDK use a zod 4 schema or shape that it cannot take as it is: one whose
 * type is too general for `registerTool`, or one from `zod/mini` or zod before 4.2.
 */
export function zod4<Untyped>(given: 0 extends 1 & Untyped ? Untyped : never): Converted<Untyped>;
export function zod4<Shape extends z.core.$ZodShape>(shape: Shape): Converted<z.infer<z.ZodObject<Shape>>>;
export function zod4<Schema extends z.core.$ZodType>(schema: Schema): Converted<z.infer<Schema>>;
export function zod4(given: object | undefined): Converted<Record<string, unknown>>;
export function zod4(given: object | undefined): object | undefined {
  if (!given) return undefined;
  const schema = ("_zod" in given ? given : z.object(given as z.core.$ZodShape)) as z.ZodObject;
  const convert = (io: "input" | "output") => () =>
    schema.shape ? z.toJSONSchema(schema, { io }) : { type: "object", properties: {} };
  const jsonSchema = { input: convert("input"), output: convert("output") };
  // The SDK looks for completable prompt arguments in `shape`.
  return { shape: schema.shape, "~standard": { ...schema["~standard"], jsonSchema } };
}
