import type { ServerContext } from "@modelcontextprotocol/server";
import type { FlatContext } from "./mcp-compat.js";

type Extra = ServerContext;

export async function report(extra: Extra) {
  const progressToken = extra.mcpReq._meta?.progressToken;
  if (progressToken !== undefined) {
    await extra.mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress: 1 } });
  }
  return extra.mcpReq.signal.aborted;
}

export function isLive(options: { signal?: AbortSignal }) {
  return options.signal?.aborted === false;
}

export const tasks = [(job: { name: string; extra: { signal: AbortSignal } }) => [job.name, job.extra.signal.aborted]];

export function describe(_args: object, extra: { requestId: string | number }) {
  return { content: [{ type: "text" as const, text: typeof extra.requestId }] };
}

type Step<Input = undefined> = Input extends object ? { run: (input: Input, extra: Extra & FlatContext) => boolean } : never;

export const sift: Step<{ mesh: number }> = { run: (input, extra) => input.mesh > 0 && extra.mcpReq.signal.aborted };
