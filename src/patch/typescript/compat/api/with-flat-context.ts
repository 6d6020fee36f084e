import type { ServerContext } from "@modelcontextprotocol/server";
import { flatContext } from "./flat-context.js";

/** Gives a handler its context, which is the last argument, with the names of SDK 1.x. */
export function withFlatContext<Result>(handler: (...args: never[]) => Result): (...args: unknown[]) => Result {
  const call = handler as (...args: unknown[]) => Result;
  return (...args) => call(...args.slice(0, -1), flatContext(args[args.length - 1] as ServerContext));
}
