import type { StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import type { z } from "zod/v4";
import { zod4 } from "./zod4.js";

type SchemaKey = "inputSchema" | "outputSchema" | "argsSchema";
type Parsed<Given> = Given extends z.core.$ZodType
  ? z.infer<Given>
  : Given extends z.ZodRawShape
    ? z.infer<z.ZodObject<Given>>
    : never;
type AdaptedConfig<Config> = {
  [Key in keyof Config]: Key extends SchemaKey ? StandardSchemaWithJSON<unknown, Parsed<Config[Key]>> : Config[Key];
};

/** Applies `zod4` to each schema in the configuration of a tool or a prompt. */
export function zod4Config<Config extends object>(config: Config): AdaptedConfig<Config> {
  const { inputSchema, outputSchema, argsSchema } = config as Partial<Record<SchemaKey, object>>;
  const schemas = { inputSchema: zod4(inputSchema), outputSchema: zod4(outputSchema), argsSchema: zod4(argsSchema) };
  return { ...config, ...schemas } as AdaptedConfig<Config>;
}
