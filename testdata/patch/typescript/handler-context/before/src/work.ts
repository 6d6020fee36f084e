import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";

type Extra = RequestHandlerExtra<ServerRequest, ServerNotification>;

export async function report(extra: Extra) {
  const progressToken = extra._meta?.progressToken;
  if (progressToken !== undefined) {
    await extra.sendNotification({ method: "notifications/progress", params: { progressToken, progress: 1 } });
  }
  return extra.signal.aborted;
}

export function isLive(options: { signal?: AbortSignal }) {
  return options.signal?.aborted === false;
}

export const tasks = [(job: { name: string; extra: { signal: AbortSignal } }) => [job.name, job.extra.signal.aborted]];

export function describe(_args: object, extra: { requestId: string | number }) {
  return { content: [{ type: "text" as const, text: typeof extra.requestId }] };
}

type Step<Input = undefined> = Input extends object ? { run: (input: Input, extra: Extra) => boolean } : never;

export const sift: Step<{ mesh: number }> = { run: (input, extra) => input.mesh > 0 && extra.signal.aborted };
