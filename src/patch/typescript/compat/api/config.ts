import type { Zod3, Zod3Shape } from "./zod3-types.js";
import { zod3 } from "./zod3.js";

type Zod3Key = "inputSchema" | "outputSchema" | "argsSchema";
type Zod3Config<Config> = {
  [K in keyof Config]: K extends Zod3Key ? Zod3<Required<Config>[K]> : Config[K];
};

/** Applies `zod3` to each schema in the configuration of a tool or a prompt. */
export function zod3Config<Config extends object>(config: Config): Zod3Config<Config> {
  const given = config as Partial<Record<Zod3Key, Zod3Shape>>;
  return {
    ...config,
    inputSchema: zod3(given.inputSchema),
    outputSchema: zod3(given.outputSchema),
    argsSchema: zod3(given.argsSchema),
  } as Zod3Config<Config>;
}
