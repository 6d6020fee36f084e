import type { BaseToolCallback, CallToolResult, GetPromptResult, ServerContext } from "@modelcontextprotocol/server";
import type { z } from "zod/v3";
import type { Zod3, Zod3Schema, Zod3Shape } from "./zod3-types.js";

// The types of SDK 1.x for schemas, and for callbacks whose arguments a zod shape describes.
export type AnySchema = Zod3Schema;
export type AnyObjectSchema = z.ZodObject<Zod3Shape>;
export type ZodRawShapeCompat = Zod3Shape;
export type SchemaInput<Schema> = Schema extends AnySchema ? z.input<Schema> : never;
export type SchemaOutput<Schema> = Schema extends AnySchema ? z.output<Schema> : never;
export type ShapeOutput<Shape extends Zod3Shape> = z.infer<z.ZodObject<Shape>>;
export type ToolCallback<Args = undefined> = BaseToolCallback<CallToolResult, ServerContext, Zod3<Args>>;
export type PromptCallback<Args = undefined> = BaseToolCallback<GetPromptResult, ServerContext, Zod3<Args>>;
