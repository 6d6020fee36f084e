// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import { AsyncLocalStorage } from "node:async_hooks";
import { createHash, randomUUID } from "node:crypto";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  fromJsonSchema,
  type Implementation,
  type InputRequest,
  inputRequired,
  isSpecType,
  type JSONRPCRequest,
  type ListRootsResult,
  type McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type Result,
  type ServerContext,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

export type AnyServer = McpServer | McpServer["server"];

/** The protocol-level server, which McpServer wraps. */
function coreOf(server: AnyServer): McpServer["server"] {
  return "registerTool" in server ? server.server : server;
}

const CALLS = ["tools/call", "prompts/get", "resources/read"];
const LISTS = ["tools/list", "prompts/list", "resources/list"];
const LOOKUPS = ["resources/templates/list", "completion/complete"];

/** A 2026-07-28 client describes itself in each request, not in a handshake. */
export function trackClient<T extends AnyServer>(server: T): T {
  const core = coreOf(server);
  let sent: Record<string, unknown> = {};
  for (const method of [...CALLS, ...LISTS, ...LOOKUPS]) {
    core.use(method, (request, ctx, next) => {
      sent = { ...ctx.mcpReq.envelope };
      return next(request, ctx);
    });
  }
  type Declared = ClientCapabilities | undefined;
  const base = Object.getPrototypeOf(core) as typeof core;
  core.getClientVersion = function () {
    const info = sent[CLIENT_INFO_META_KEY] as Implementation | undefined;
    return base.getClientVersion.call(this) ?? info;
  };
  core.getClientCapabilities = function () {
    const own = sent[CLIENT_CAPABILITIES_META_KEY] as Declared;
    const all = base.getClientCapabilities.call(this) ?? own;
    // An empty `elicitation` stands for forms.
    const isBare = JSON.stringify(all?.elicitation) === "{}";
    return isBare ? { ...all, elicitation: { form: {} } } : all;
  };
  return server;
}

type Handler = (...args: unknown[]) => unknown;

/** The handlers that are set from now on, by their methods. */
function noteHandlers(core: McpServer["server"]): Map<unknown, Handler> {
  const handlers = new Map<unknown, Handler>();
  const apply = (set: Handler, self: unknown, args: unknown[]): unknown => {
    handlers.set(args[0], args[1] as Handler);
    return Reflect.apply(set, self, args);
  };
  for (const name of ["setRequestHandler", "setNotificationHandler"]) {
    const set = Reflect.get(core, name) as Handler;
    Reflect.set(core, name, new Proxy(set, { apply }));
  }
  return handlers;
}

/**
 * A 2026-07-28 client gives its roots only within a call, and announces no
 * change. So each call asks first, and `listRoots` answers with that list.
 * `oninitialized` and the handler of changes finish before the call goes on.
 */
export function trackRoots<T extends AnyServer>(server: T): T {
  const core = coreOf(server);
  const handlers = noteHandlers(core);
  let hasRoots = false;
  let listed: ListRootsResult | undefined;
  let onAsk: (() => void) | undefined;
  let onAnswer: (() => void) | undefined;
  const asked = new Promise<void>((resolve) => (onAsk = resolve));
  const answered = new Promise<void>((resolve) => (onAnswer = resolve));
  for (const name of ["listRoots", "request"]) {
    const apply = (old: () => unknown, self: unknown, args: { method?: string }[]): unknown => {
      const isForRoots = name !== "request" || args[0]?.method === "roots/list";
      if (!hasRoots || !isForRoots) return Reflect.apply(old, self, args);
      onAsk?.();
      return answered.then(() => listed);
    };
    const old = Reflect.get(core, name) as () => unknown;
    Reflect.set(core, name, new Proxy(old, { apply }));
  }
  let ready: Promise<unknown> | undefined;
  const enqueue = (hook: () => unknown): void => {
    const report = (error: unknown): void => core.onerror?.(error as Error);
    ready = Promise.resolve(ready).then(hook).catch(report);
  };
  const update = (latest: ListRootsResult): void => {
    const method = "notifications/roots/list_changed";
    const before = JSON.stringify((listed ?? latest).roots);
    listed = latest;
    onAnswer?.();
    if (before === JSON.stringify(latest.roots)) return;
    enqueue(() => handlers.get(method)?.({ method }));
  };
  for (const method of [...CALLS, ...LISTS, ...LOOKUPS]) {
    core.use(method, async (request, ctx, next) => {
      if (!ctx.mcpReq.envelope) return next(request, ctx);
      hasRoots ||= Boolean(core.getClientCapabilities()?.roots);
      if (!ready) enqueue(() => core.oninitialized?.());
      const isCall = CALLS.includes(method);
      const { roots, answer } = ctx.mcpReq.inputResponses ?? {};
      if (isSpecType.ListRootsResult(roots)) update(roots);
      else if (hasRoots && isCall && !(listed && answer)) {
        const inputRequests = { roots: inputRequired.listRoots() };
        return inputRequired({ inputRequests });
      }
      // A list cannot ask, so it does not wait for a hook that needs roots.
      await (isCall ? ready : Promise.race([ready, asked]));
      return next(request, ctx);
    });
  }
  return server;
}

export type Ask = (question: InputRequest) => Promise<unknown>;
type Send = (request: InputRequest) => Promise<unknown>;

const askers = new AsyncLocalStorage<Send>();

/** Lets the server's own ways of asking reach `withAsker`. */
function routeQuestions(core: McpServer["server"]): void {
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
function withAsker<Result>(ctx: ServerContext, ask: Ask, handler: (ctx: ServerContext) => Result): Result {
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

function start(
  owner: string,
  ctx: ServerContext,
  next: (request: JSONRPCRequest, ctx: ServerContext) => Promise<Result>,
  request: JSONRPCRequest,
): Call {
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

/** Like `server.connect(transport)`, and serves 2026-07-28 clients too. */
export async function connectStdio(server: McpServer | McpServer["server"], transport: Transport): Promise<void> {
  const core = "registerTool" in server ? server.server : server;
  const base = Object.getPrototypeOf(core) as object;
  const idle: object = Object.assign({}, core);
  // A method that was replaced on the instance would not act on a copy.
  for (const key in idle) if (key in base) Reflect.deleteProperty(idle, key);
  await server.connect(transport);
  const { onmessage: serveOld, onclose: disconnect } = transport;
  const start = (): Promise<void> => Promise.resolve();
  transport.onmessage = (message, extra) => {
    const isRequest = "id" in message && "method" in message;
    if (!isRequest) return serveOld?.(message, extra);
    const meta = message.params?._meta ?? {};
    let target = transport;
    if (message.method === "server/discover") {
      // A copy answers, since the client may yet fall back to `initialize`.
      const copy: unknown = Object.setPrototypeOf({ ...idle }, base);
      target = { start, close: start, send: transport.send.bind(transport) };
      serveStdio(() => copy as typeof core, { transport: target });
    } else if ("io.modelcontextprotocol/protocolVersion" in meta) {
      disconnect?.();
      transport.start = start;
      serveStdio(() => server, { transport });
    } else transport.onmessage = serveOld;
    target.onmessage?.(message, extra);
  };
}
