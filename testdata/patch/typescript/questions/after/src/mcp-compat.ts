// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import { AsyncLocalStorage } from "node:async_hooks";
import { createHash, randomUUID } from "node:crypto";
import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  createMcpHandler,
  type CreateMcpHandlerOptions,
  fromJsonSchema,
  type Implementation,
  type InputRequest,
  inputRequired,
  isSpecType,
  type JSONRPCRequest,
  type McpHttpHandler,
  type McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type Result,
  type ServerContext,
  type Transport,
} from "@modelcontextprotocol/server";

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

/**
 * Runs `oninitialized` before the first request of a 2026-07-28 client. Over
 * HTTP, every request is a first one.
 */
export function runInitializedHook<T extends AnyServer>(server: T): T {
  const core = coreOf(server);
  let ready: Promise<void> | undefined;
  for (const method of [...CALLS, ...LISTS, ...LOOKUPS]) {
    core.use(method, async (request, ctx, next) => {
      if (ctx.mcpReq.envelope && (!ready || ctx.http)) {
        ready = Promise.resolve()
          .then(() => core.oninitialized?.())
          .catch((error: unknown) => core.onerror?.(error as Error));
      }
      await ready;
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

/**
 * Connects a server, and returns a function that frees it for the SDK's 2026-07-28 entry points.
 * The close handlers of both still run once, when the transport closes.
 */
async function attach(server: AnyServer, transport: Transport): Promise<() => void> {
  const ignore = (): void => undefined;
  const { onclose = ignore } = transport;
  let closing = onclose;
  const own = (transport.onclose = () => {
    closing();
  });
  const connected = server.connect(transport);
  // A caller that does not wait may replace the handler that the server has just installed.
  const installed = transport.onclose;
  await connected;
  const disconnect = installed === own ? transport.onclose : installed;
  return () => {
    const core = coreOf(server);
    const { onclose: onServerClose = ignore } = core;
    core.onclose = closing = ignore;
    disconnect();
    closing = () => {
      core.onclose = onServerClose;
      onclose();
    };
  };
}

/** Whether a message names its revision, as requests do from 2026-07-28 on. */
function namesRevision(message: unknown): boolean {
  const { params } = (message ?? {}) as { params?: { _meta?: unknown } };
  return "io.modelcontextprotocol/protocolVersion" in Object(params?._meta);
}

/** Whether a request is of 2026-07-28 or later, and so has no session. */
function isModernRequest(request: { method?: string | undefined; headers: object }, body?: unknown): boolean {
  const name = "mcp-protocol-version";
  const headers = request.headers as Headers | Record<string, string>;
  const sent = headers instanceof Headers ? headers.get(name) : headers[name];
  const { method } = (body ?? {}) as { method?: unknown };
  const isNew = (sent ?? "") >= "2026-07-28" && method !== "initialize";
  return request.method === "POST" && (isNew || namesRevision(body));
}

/** What a transport's options ask of 2026-07-28 requests. */
export interface ModernSettings {
  options: CreateMcpHandlerOptions;
  refuse: (request: Request) => Response | undefined;
  hasSession: boolean;
  another: () => Transport;
}

const modernSettings = new WeakMap<Transport, ModernSettings>();

/** Connects a server, and gives a handler with which it can answer one 2026-07-28 request instead. */
function modernHandler(server: AnyServer, transport: Transport): [Promise<unknown>, McpHttpHandler["fetch"]] {
  const observe = transport.onmessage;
  const attached = attach(server, transport);
  const serve: McpHttpHandler["fetch"] = async (request, extra = {}) => {
    const settings = modernSettings.get(transport);
    const options = { ...settings?.options, legacy: "reject" } as const;
    const detach = await attached;
    detach();
    let response = settings?.refuse(request);
    if (!response) {
      const { parsedBody, ...about } = extra;
      if (parsedBody) observe?.(parsedBody as never, { ...about, request });
      const handler = createMcpHandler(() => server, options);
      response = await handler.fetch(request, extra);
    }
    // No session follows, so the transport closes with the reply. What the
    // server sends after that is dropped; with no connection it would throw.
    const core = coreOf(server);
    const done = (): Promise<void> => Promise.resolve();
    const finish = async (): Promise<void> => {
      await transport.close();
      await core.connect({ start: done, send: done, close: done });
    };
    if (core.transport) core.onclose = () => void finish().catch(done);
    else await finish();
    return response;
  };
  return [attached, serve];
}

/**
 * Like `server.connect(transport)`, and serves 2026-07-28 clients too. Theirs
 * is answered by the same `transport.handleRequest` call, so every check
 * before that call covers them. Give it a new server each time.
 */
export async function connectHttp(server: AnyServer, transport: Transport): Promise<void> {
  if (!(transport instanceof NodeStreamableHTTPServerTransport)) {
    return server.connect(transport);
  }
  const [connected, serveNew] = modernHandler(server, transport);
  const serveOld = transport.handleRequest.bind(transport);
  const options = modernSettings.get(transport)?.options;
  let isOpen = false;
  transport.handleRequest = async (req, res, parsedBody) => {
    if (isOpen) return serveOld(req, res, parsedBody);
    isOpen = true;
    const message = req as Parameters<typeof toWebRequest>[0];
    let body = parsedBody;
    if (body === undefined && req.headers["mcp-method"]) {
      try {
        body = await (await toWebRequest(message, undefined, options)).json();
      } catch (error) {
        const isTooLarge = (error as { status?: number }).status === 413;
        body = null;
        if (isTooLarge) {
          res.writeHead(413, { connection: "close" }).end();
          return transport.close();
        }
      }
    }
    if (!isModernRequest(req, body)) return serveOld(req, res, body);
    const serve = toNodeHandler({
      fetch: async (request, extra) => {
        const response = await serveNew(request, extra);
        // A stream's headers leave at once, so that no proxy gives up on it.
        setImmediate(() => {
          if (!res.writableEnded) res.flushHeaders();
        });
        return response;
      },
    });
    return serve(message, res, body);
  };
  await connected;
}
