import { AsyncLocalStorage } from "node:async_hooks";
import { fromJsonSchema, isSpecType, type InputRequest, type McpServer, type ServerContext } from "@modelcontextprotocol/server";

export type Ask = (question: InputRequest) => Promise<unknown>;
type Send = (request: InputRequest) => Promise<unknown>;

const askers = new AsyncLocalStorage<Send>();

/** Lets the server's own ways of asking reach `withAsker`. */
export function routeQuestions(core: McpServer["server"]): void {
  const methods = {
    elicitInput: "elicitation/create",
    createMessage: "sampling/createMessage",
    listRoots: "roots/list",
    request: undefined,
  };
  for (const name of Object.keys(methods) as (keyof typeof methods)[]) {
    const method = methods[name];
    const apply = (old: Send, self: unknown, args: unknown[]): unknown => {
      const send = askers.getStore();
      if (!send) return Reflect.apply(old, self, args);
      const question = method ? { method, params: args[0] } : args[0];
      return send(question as InputRequest);
    };
    const old = Reflect.get(core, name) as Send;
    Reflect.set(core, name, new Proxy(old, { apply }));
  }
}

/** Runs a handler whose questions go to `ask`, and are checked as ever. */
export function withAsker<Result>(ctx: ServerContext, ask: Ask, handler: (ctx: ServerContext) => Result): Result {
  const send: Send = async (question) => {
    if (!canAnswer(ctx, question)) {
      throw new Error(`Client does not support ${question.method}`);
    }
    const answer = await ask(question);
    if (await fits(question, answer)) return answer;
    throw new Error(`The answer to ${question.method} does not fit it`);
  };
  const mcpReq = { ...ctx.mcpReq, send } as ServerContext["mcpReq"];
  return askers.run(send, handler, { ...ctx, mcpReq });
}

function canAnswer(ctx: ServerContext, question: InputRequest): boolean {
  type Declared = Partial<Record<string, Record<string, unknown>>>;
  const sent: Record<string, unknown> = { ...ctx.mcpReq.envelope };
  const all = sent["io.modelcontextprotocol/clientCapabilities"] as Declared;
  const declared = all[question.method.replace(/\/.*/, "")];
  if (!declared || question.method === "roots/list") return Boolean(declared);
  if (question.method === "sampling/createMessage") {
    return !question.params.tools || "tools" in declared;
  }
  if (question.params.mode === "url") return "url" in declared;
  return "form" in declared || !("url" in declared);
}

async function fits(question: InputRequest, answer: unknown): Promise<boolean> {
  const { method, params } = question;
  if (method === "roots/list") return isSpecType.ListRootsResult(answer);
  if (method === "sampling/createMessage") {
    return isSpecType.CreateMessageResultWithTools(answer);
  }
  if (!isSpecType.ElicitResult(answer)) return false;
  const isFilled = answer.action === "accept" && answer.content;
  if (!isFilled || params.mode === "url") return true;
  const form = fromJsonSchema(params.requestedSchema as object);
  const { issues } = await form["~standard"].validate(answer.content);
  return !issues;
}
