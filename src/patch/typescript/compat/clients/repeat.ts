import { inputRequired } from "@modelcontextprotocol/server";
import { coreOf, type AnyServer } from "../entry/core.js";
import { routeQuestions, withAsker, type Ask } from "./questions.js";
import { CALLS } from "./track.js";

/**
 * A 2026-07-28 client gets a question as the reply, and repeats its request
 * with the answer. The handler then starts again, so it must ask only once,
 * and before it has any effect.
 */
export function askByRetry<T extends AnyServer>(server: T): T {
  const core = coreOf(server);
  routeQuestions(core);
  for (const method of CALLS) {
    core.use(method, (request, ctx, next) => {
      if (!ctx.mcpReq.envelope) return next(request, ctx);
      const { answer } = ctx.mcpReq.inputResponses ?? {};
      return new Promise((reply, fail) => {
        const ask: Ask = (question) =>
          new Promise((resume) => {
            if (answer) resume(answer);
            else reply(inputRequired({ inputRequests: { answer: question } }));
          });
        withAsker(ctx, ask, (own) => next(request, own)).then(reply, fail);
      });
    });
  }
  return server;
}
