import type { CallToolResult, GetPromptResult, ServerContext } from "@modelcontextprotocol/server";
import type { z } from "zod/v4";

/** The types of SDK 1.x for schemas, and for callbacks whose arguments a zod shape describes. */
export type AnySchema = z.ZodType;
export type AnyObjectSchema = z.ZodObject;
export type ZodRawShapeCompat = z.ZodRawShape;
export type SchemaInput<Schema> = Schema extends AnySchema ? z.input<Schema> : never;
export type SchemaOutput<Schema> = Schema extends AnySchema ? z.output<Schema> : never;
export type ShapeOutput<Shape extends ZodRawShapeCompat> = z.infer<z.ZodObject<Shape>>;
export type ToolCallback<Args = undefined> = Callback<Args, CallToolResult>;
export type PromptCallback<Args = undefined> = Callback<Args, GetPromptResult>;

type Callback<Args, Result> = Args extends ZodRawShapeCompat
  ? (args: ShapeOutput<Args>, context: ServerContext) => Result | Promise<Result>
  : Args extends AnySchema
    ? (args: z.output<Args>, context: ServerContext) => Result | Promise<Result>
    : (context: ServerContext) => Result | Promise<Result>;
