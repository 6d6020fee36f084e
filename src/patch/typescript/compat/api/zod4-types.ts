import type { StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import type { z } from "zod/v4";

export type Zod4Shape = z.ZodRawShape;
export type Zod4Schema = z.core.$ZodType;
export type Zod4<Given> = Given extends Zod4Shape
  ? StandardSchemaWithJSON<unknown, z.infer<z.ZodObject<Given>>>
  : Given extends Zod4Schema
    ? StandardSchemaWithJSON<unknown, z.infer<Given>>
    : undefined;
