import type { ServerContext, StandardSchemaV1 } from "@modelcontextprotocol/server";

/**
 * The arguments that set a handler for the method which a zod schema of the whole message names.
 * As in SDK 1.x, the schema parses the message, and the handler receives the result.
 */
export function keyedBy<Message>(
  schema: { parse(message: unknown): Message },
  handler: (message: Message, context: ServerContext) => unknown,
): [string, { params: StandardSchemaV1 }, (params: unknown, context: unknown) => never] {
  const method = (schema as unknown as { shape: { method: { value: string } } }).shape.method.value;
  const params: StandardSchemaV1 = { "~standard": { version: 1, vendor: "none", validate: (value) => ({ value }) } };
  const handle = (params: unknown, context: unknown) =>
    handler(schema.parse({ method, params }), context as ServerContext);
  return [method, { params }, handle as (params: unknown, context: unknown) => never];
}
