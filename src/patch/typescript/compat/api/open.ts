/** Until SDK 1.24, any further field of a protocol object could be read or set, at any depth. */
export type Open<T> = T extends (infer Item)[]
  ? Open<Item>[]
  : T extends object
    ? { [Key in keyof T]: Open<T[Key]> } & Record<string, unknown>
    : T;
