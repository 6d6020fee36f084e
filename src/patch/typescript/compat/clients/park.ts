import { createHash, randomUUID } from "node:crypto";
import { inputRequired, ProtocolError, ProtocolErrorCode, type InputRequest, type JSONRPCRequest, type Result, type ServerContext } from "@modelcontextprotocol/server";
import { coreOf, type AnyServer } from "../entry/core.js";
import { routeQuestions, withAsker, type Ask } from "./questions.js";
import { CALLS } from "./track.js";

const MAX_PARKED = 1000;
const PARKED_FOR_MS = 10 * 60 * 1000;
const LOST = "This call has expired, was answered already or began elsewhere";

interface Call {
  owner: string;
  life: AbortController;
  /** The open questions, oldest first. */
  open: { question: InputRequest; resume: (answer: unknown) => void }[];
  result?: Promise<Result>;
  isOver?: boolean;
  onQuestion?: () => void;
  expiry?: ReturnType<typeof setTimeout>;
}

const parked = new Map<string, Call>();

/**
 * A 2026-07-28 client gets a question as the reply, and repeats its request
 * with the answer. The handler waits in between, so nothing runs twice. It
 * waits in this process: the retry must reach the same replica.
 */
export function parkQuestions<T extends AnyServer>(server: T): T {
  const core = coreOf(server);
  routeQuestions(core);
  // Over HTTP a handler outlives its connection, and must not fail for that.
  let hasParked = false;
  const base = Object.getPrototypeOf(core) as typeof core;
  core.notification = async function (...args) {
    if (this.transport || !hasParked) await base.notification.apply(this, args);
  };
  for (const method of CALLS) {
    core.use(method, async (request, ctx, next) => {
      if (!ctx.mcpReq.envelope) return next(request, ctx);
      const owner = ownerOf(request, ctx);
      const call = resume(owner, ctx) ?? start(owner, ctx, next, request);
      const result = await resultOrQuestion(call, ctx.mcpReq.signal);
      if (result) return result;
      hasParked = true;
      return park(call);
    });
  }
  return server;
}

/** Only the same caller, with the same request, can resume a call. */
function ownerOf(request: JSONRPCRequest, { http }: ServerContext): string {
  const { name, uri, arguments: input }: Result = request.params ?? {};
  const headers = ["authorization", "x-api-key"];
  const caller = headers.map((header) => http?.req?.headers.get(header));
  const identity = [request.method, name, uri, input, caller];
  const text = JSON.stringify([identity, http?.authInfo?.token]);
  return createHash("sha256").update(text).digest("hex");
}

function start(owner: string, ctx: ServerContext, next: (request: JSONRPCRequest, ctx: ServerContext) => Promise<Result>, request: JSONRPCRequest): Call {
  const call: Call = { owner, life: new AbortController(), open: [] };
  let hasAsked = false;
  const ask: Ask = (question) =>
    new Promise((resume) => {
      hasAsked = true;
      call.open.push({ question, resume });
      if (call.isOver) dismiss(call);
      else call.onQuestion?.();
    });
  const notify: typeof ctx.mcpReq.notify = async (notification) => {
    if (!hasAsked) await ctx.mcpReq.notify(notification);
  };
  const mcpReq = { ...ctx.mcpReq, signal: call.life.signal, notify };
  call.result = withAsker({ ...ctx, mcpReq }, ask, (own) => next(request, own));
  const finish = (): void => {
    dismiss(call);
  };
  call.result.then(finish, finish);
  return call;
}

function resume(owner: string, { mcpReq }: ServerContext): Call | undefined {
  const state: unknown = mcpReq.requestState();
  if (typeof state !== "string" || !state.startsWith("parked:")) return;
  const call = parked.get(state);
  if (call?.owner !== owner) {
    const message = `${LOST}; start it again`;
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  }
  parked.delete(state);
  clearTimeout(call.expiry);
  const { answer } = mcpReq.inputResponses ?? {};
  if (answer) call.open.shift()?.resume(answer);
  return call;
}

function resultOrQuestion(call: Call, signal: AbortSignal): Promise<Result | undefined> {
  const cancel = (): void => {
    abandon(call);
  };
  signal.addEventListener("abort", cancel);
  return new Promise<Result | undefined>((resolve, reject) => {
    call.onQuestion = () => {
      resolve(undefined);
    };
    call.result?.then(resolve, reject);
    if (call.open.length > 0) resolve(undefined);
  }).finally(() => {
    signal.removeEventListener("abort", cancel);
  });
}

function park(call: Call): Result {
  const answer = call.open.find(Boolean)?.question;
  if (!answer || parked.size >= MAX_PARKED) {
    abandon(call);
    throw new Error("Too many calls are waiting for an answer");
  }
  const requestState = `parked:${randomUUID()}`;
  parked.set(requestState, call);
  call.expiry = setTimeout(() => {
    parked.delete(requestState);
    abandon(call);
  }, PARKED_FOR_MS);
  call.expiry.unref();
  return inputRequired({ inputRequests: { answer }, requestState });
}

function abandon(call: Call): void {
  call.life.abort();
  dismiss(call);
}

/** Lets the handler go on as if the user had dismissed its questions. */
function dismiss(call: Call): void {
  call.isOver = true;
  for (const asked of call.open.splice(0)) asked.resume({ action: "cancel" });
}
