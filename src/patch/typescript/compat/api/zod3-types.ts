import type { StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import type { z } from "zod/v3";

export type Zod3Shape = z.ZodRawShape;
export type Zod3Schema = z.ZodTypeAny;
export type Zod3<Given> = Given extends Zod3Shape
  ? StandardSchemaWithJSON<unknown, z.infer<z.ZodObject<Given>>>
  : Given extends Zod3Schema
    ? StandardSchemaWithJSON<unknown, z.infer<Given>>
    : undefined;
