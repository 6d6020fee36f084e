// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import { z as z4 } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";
import { z as z3 } from "zod/v3";

/**
 * Lets the SDK use a schema or shape of either zod 3 or zod 4, for those whose version another
 * package decides. Clients see the JSON Schema and the validation that SDK 1.x gave them.
 */
export function anyZod(source) {
  const given = source;
  if (!given || given.adapted === true) return given;
  const isSchema = "_def" in given || "_zod" in given;
  const parts = isSchema ? [given] : Object.values(given);
  const isZod4 = parts.every((part) => "_zod" in part);
  const asObject = () => (isZod4 ? z4.object(given) : z3.object(given));
  const schema = isSchema ? given : asObject();
  // Each copy of zod 4 may keep descriptions in a registry of its own.
  const override = ({ zodSchema, jsonSchema }) => {
    const { description } = zodSchema;
    if (description) Object.assign(jsonSchema, { description });
  };
  const convert = (io) => () => {
    if (!schema.shape || parts.length === 0) return { type: "object", properties: {} };
    if (isZod4) return z4.toJSONSchema(schema, { io, target: "draft-7", override });
    return zodToJsonSchema(schema, { strictUnions: true, pipeStrategy: io });
  };
  const validate = async (value) => {
    const parsed = await schema.safeParseAsync(value);
    return parsed.success ? { value: parsed.data } : { issues: parsed.error.issues };
  };
  const jsonSchema = { input: convert("input"), output: convert("output") };
  const standard = { version: 1, vendor: "zod", validate, jsonSchema };
  // The SDK looks for completable prompt arguments in `shape`.
  return { adapted: true, shape: schema.shape, "~standard": standard };
}
