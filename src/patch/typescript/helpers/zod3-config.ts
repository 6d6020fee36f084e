import type { StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import type { z } from "zod/v3";
import { zod3 } from "./zod3.js";

type SchemaKey = "inputSchema" | "outputSchema" | "argsSchema";
type Parsed<Given> = Given extends z.ZodTypeAny
  ? z.infer<Given>
  : Given extends z.ZodRawShape
    ? z.infer<z.ZodObject<Given>>
    : never;
type AdaptedConfig<Config> = {
  [Key in keyof Config]: Key extends SchemaKey ? StandardSchemaWithJSON<unknown, Parsed<Config[Key]>> : Config[Key];
};

/** Applies `zod3` to each schema in the configuration of a tool or a prompt. */
export function zod3Config<Config extends object>(config: Config): AdaptedConfig<Config> {
  const { inputSchema, outputSchema, argsSchema } = config as Partial<Record<SchemaKey, object>>;
  const schemas = { inputSchema: zod3(inputSchema), outputSchema: zod3(outputSchema), argsSchema: zod3(argsSchema) };
  return { ...config, ...schemas } as AdaptedConfig<Config>;
}
