// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import type { StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";

/** Gives the SDK a zod 3 shape, with the JSON Schema that clients had. */
export function zod3<Shape extends z.ZodRawShape>(
  shape: Shape,
): StandardSchemaWithJSON<unknown, z.infer<z.ZodObject<Shape>>> {
  const schema = z.object(shape);
  const toJson = (pipeStrategy: "input" | "output") => () => {
    if (Object.keys(shape).length === 0) return { properties: {} };
    const options = { strictUnions: true, pipeStrategy };
    return zodToJsonSchema(schema as never, options);
  };
  const jsonSchema = { input: toJson("input"), output: toJson("output") };
  const standard = { ...schema["~standard"], jsonSchema };
  return Object.create(schema, { "~standard": { value: standard } }) as never;
}

type Route = (request: Request) => Promise<Response>;

/** Answers at one path only, however many others lead to the route. */
export function atPath(path: string, route: Route): Route {
  return async (request) => {
    if (new URL(request.url).pathname === path) return route(request);
    return new Response("Not found", { status: 404 });
  };
}
