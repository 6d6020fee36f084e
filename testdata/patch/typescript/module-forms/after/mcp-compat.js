// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
const { z } = require("zod");
const { zodToJsonSchema } = require("zod-to-json-schema");

/** Gives the SDK a zod 3 shape, with the JSON Schema that clients had. */
function zod3(shape) {
  const schema = z.object(shape);
  const toJson = (pipeStrategy) => () => {
    if (Object.keys(shape).length === 0) return { properties: {} };
    const options = { strictUnions: true, pipeStrategy };
    return zodToJsonSchema(schema, options);
  };
  const jsonSchema = { input: toJson("input"), output: toJson("output") };
  const standard = { ...schema["~standard"], jsonSchema };
  return Object.create(schema, { "~standard": { value: standard } });
}

module.exports = { zod3 };
