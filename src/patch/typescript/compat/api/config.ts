import { type Zod3, zod3 } from "./zod3.js";

type Zod3Key = "inputSchema" | "outputSchema" | "argsSchema";
type Zod3Config<Config> = {
  [Key in keyof Config]: Key extends Zod3Key ? Zod3<Required<Config>[Key]> : Config[Key];
};

/** Applies `zod3` to each schema in the configuration of a tool or a prompt. */
export function zod3Config<Config extends object>(config: Config): Zod3Config<Config> {
  const { inputSchema, outputSchema, argsSchema } = config as Partial<Record<Zod3Key, object>>;
  const schemas = { inputSchema: zod3(inputSchema), outputSchema: zod3(outputSchema), argsSchema: zod3(argsSchema) };
  return { ...config, ...schemas } as Zod3Config<Config>;
}
