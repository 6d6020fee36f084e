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
 * Gives the SDK a zod 4 schema or shape with the JSON Schema (draft 7) that SDK 1.x sent for it.
 * It also takes those that `registerTool` refuses: generic shapes, `zod/mini`, and zod before 4.2.
 */
export function zod4<Given extends object | undefined>(given: Given): Zod4<Given>;
export function zod4(given: object | undefined): object | undefined {
  if (!given || (given as { adapted?: unknown }).adapted === true) return given;
  const schema = ("_zod" in given ? given : z.object(given as Zod4Shape)) as z.ZodObject;
  const convert = (io: "input" | "output") => () =>
    schema.shape ? z.toJSONSchema(schema, { io, target: "draft-7" }) : { type: "object", properties: {} };
  const jsonSchema = { input: convert("input"), output: convert("output") };
  // The SDK looks for completable prompt arguments in `shape`.
  return { adapted: true, shape: schema.shape, "~standard": { ...schema["~standard"], jsonSchema } };
}
