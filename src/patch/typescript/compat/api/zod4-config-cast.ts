import type { Zod4 } from "./zod4-types.js";

type Zod4Config<Config> = {
  [K in keyof Config]: K extends `${string}Schema` ? Zod4<Required<Config>[K]> : Config[K];
};

/** Lets the SDK take zod shapes of any type, as 1.x did. It only changes a type. */
export function zod4Config<Config extends object>(config: Config): Zod4Config<Config> {
  return config as never;
}
