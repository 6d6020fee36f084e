import { z } from "zod/v4";
import type { Zod4, Zod4Shape } from "./zod4-types.js";

/**
 * Gives the SDK a zod 4 schema or shape with the JSON Schema (draft 7) that SDK 1.x sent for it.
 * It also takes those that `registerTool` refuses: generic shapes, `zod/mini`, and zod before 4.2.
 */
export function zod4<Given extends object | undefined>(given: Given): Zod4<Given> {
  const source = given as { adapted?: unknown } | undefined;
  if (!source || source.adapted === true) return source as never;
  const whole = "_zod" in source ? source : z.object(source as Zod4Shape);
  const schema = whole as z.ZodObject;
  const toJson = (io: "input" | "output") => () => {
    if (!("shape" in whole)) return { type: "object", properties: {} };
    return z.toJSONSchema(schema, { io, target: "draft-7" });
  };
  const jsonSchema = { input: toJson("input"), output: toJson("output") };
  const standard = { ...schema["~standard"], jsonSchema };
  // The SDK looks for completable prompt arguments in `shape`.
  return { adapted: true, shape: schema.shape, "~standard": standard } as never;
}
