// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import { z } from "zod/v4";

/**
 * Gives the SDK a zod 4 schema or shape with the JSON Schema (draft 7) that SDK 1.x sent for it.
 * It also takes those that `registerTool` refuses: generic shapes, `zod/mini`, and zod before 4.2.
 */
export function zod4(given) {
  const source = given;
  if (!source || source.adapted === true) return source;
  const whole = "_zod" in source ? source : z.object(source);
  const schema = whole;
  const toJson = (io) => () => {
    if (!("shape" in whole)) return { type: "object", properties: {} };
    return z.toJSONSchema(schema, { io, target: "draft-7" });
  };
  const jsonSchema = { input: toJson("input"), output: toJson("output") };
  const standard = { ...schema["~standard"], jsonSchema };
  // The SDK looks for completable prompt arguments in `shape`.
  return { adapted: true, shape: schema.shape, "~standard": standard };
}
