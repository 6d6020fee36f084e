import type { Zod4 } from "./zod4-types.js";

/** Lets the SDK take a zod shape of any type, as 1.x did. It only changes a type. */
export function zod4<Given extends object | undefined>(given: Given): Zod4<Given> {
  return given as never;
}
