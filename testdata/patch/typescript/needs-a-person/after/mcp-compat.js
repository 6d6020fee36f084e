// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import { AsyncLocalStorage } from "node:async_hooks";
import { createHash, randomUUID } from "node:crypto";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  fromJsonSchema,
  inputRequired,
  isSpecType,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

/** The protocol-level server, which McpServer wraps. */
function coreOf(server) {
  return "registerTool" in server ? server.server : server;
}

const CALLS = ["tools/call", "prompts/get", "resources/read"];
const LISTS = ["tools/list", "prompts/list", "resources/list"];
const LOOKUPS = ["resources/templates/list", "completion/complete"];

/** A 2026-07-28 client describes itself in each request, not in a handshake. */
export function trackClient(server) {
  const core = coreOf(server);
  let sent = {};
  for (const method of [...CALLS, ...LISTS, ...LOOKUPS]) {
    core.use(method, (request, ctx, next) => {
      sent = { ...ctx.mcpReq.envelope };
      return next(request, ctx);
    });
  }
  const base = Object.getPrototypeOf(core);
  core.getClientVersion = function () {
    const info = sent[CLIENT_INFO_META_KEY];
    return base.getClientVersion.call(this) ?? info;
  };
  core.getClientCapabilities = function () {
    const own = sent[CLIENT_CAPABILITIES_META_KEY];
    const all = base.getClientCapabilities.call(this) ?? own;
    // An empty `elicitation` stands for forms.
    const isBare = JSON.stringify(all?.elicitation) === "{}";
    return isBare ? { ...all, elicitation: { form: {} } } : all;
  };
  return server;
}

const askers = new AsyncLocalStorage();

/** Lets the server's own ways of asking reach `withAsker`. */
function routeQuestions(core) {
  const methods = {
    elicitInput: "elicitation/create",
    createMessage: "sampling/createMessage",
    listRoots: "roots/list",
    request: undefined,
  };
  for (const name of Object.keys(methods)) {
    const method = methods[name];
    const apply = (old, self, args) => {
      const send = askers.getStore();
      if (!send) return Reflect.apply(old, self, args);
      const question = method ? { method, params: args[0] } : args[0];
      return send(question);
    };
    const old = Reflect.get(core, name);
    Reflect.set(core, name, new Proxy(old, { apply }));
  }
}

/** Runs a handler whose questions go to `ask`, and are checked as ever. */
function withAsker(ctx, ask, handler) {
  const send = async (question) => {
    if (!canAnswer(ctx, question)) {
      throw new Error(`Client does not support ${question.method}`);
    }
    const answer = await ask(question);
    if (await fits(question, answer)) return answer;
    throw new Error(`The answer to ${question.method} does not fit it`);
  };
  const mcpReq = { ...ctx.mcpReq, send };
  return askers.run(send, handler, { ...ctx, mcpReq });
}

function canAnswer(ctx, question) {
  const sent = { ...ctx.mcpReq.envelope };
  const all = sent["io.modelcontextprotocol/clientCapabilities"];
  const declared = all[question.method.replace(/\/.*/, "")];
  if (!declared || question.method === "roots/list") return Boolean(declared);
  if (question.method === "sampling/createMessage") {
    return !question.params.tools || "tools" in declared;
  }
  if (question.params.mode === "url") return "url" in declared;
  return "form" in declared || !("url" in declared);
}

async function fits(question, answer) {
  const { method, params } = question;
  if (method === "roots/list") return isSpecType.ListRootsResult(answer);
  if (method === "sampling/createMessage") {
    return isSpecType.CreateMessageResultWithTools(answer);
  }
  if (!isSpecType.ElicitResult(answer)) return false;
  const isFilled = answer.action === "accept" && answer.content;
  if (!isFilled || params.mode === "url") return true;
  const form = fromJsonSchema(params.requestedSchema);
  const { issues } = await form["~standard"].validate(answer.content);
  return !issues;
}

const MAX_PARKED = 1000;
const PARKED_FOR_MS = 10 * 60 * 1000;
const LOST = "This call has expired, was answered already or began elsewhere";

const parked = new Map();

/**
 * A 2026-07-28 client gets a question as the reply, and repeats its request
 * with the answer. The handler waits in between, so nothing runs twice. It
 * waits in this process: the retry must reach the same replica.
 */
export function parkQuestions(server) {
  const core = coreOf(server);
  routeQuestions(core);
  // Over HTTP a handler outlives its connection, and must not fail for that.
  let hasParked = false;
  const base = Object.getPrototypeOf(core);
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
function ownerOf(request, { http }) {
  const { name, uri, arguments: input } = request.params ?? {};
  const headers = ["authorization", "x-api-key"];
  const caller = headers.map((header) => http?.req?.headers.get(header));
  const identity = [request.method, name, uri, input, caller];
  const text = JSON.stringify([identity, http?.authInfo?.token]);
  return createHash("sha256").update(text).digest("hex");
}

function start(owner, ctx, next, request) {
  const call = { owner, life: new AbortController(), open: [] };
  let hasAsked = false;
  const ask = (question) =>
    new Promise((resume) => {
      hasAsked = true;
      call.open.push({ question, resume });
      if (call.isOver) dismiss(call);
      else call.onQuestion?.();
    });
  const notify = async (notification) => {
    if (!hasAsked) await ctx.mcpReq.notify(notification);
  };
  const mcpReq = { ...ctx.mcpReq, signal: call.life.signal, notify };
  call.result = withAsker({ ...ctx, mcpReq }, ask, (own) => next(request, own));
  const finish = () => {
    dismiss(call);
  };
  call.result.then(finish, finish);
  return call;
}

function resume(owner, { mcpReq }) {
  const state = mcpReq.requestState();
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

function resultOrQuestion(call, signal) {
  const cancel = () => {
    abandon(call);
  };
  signal.addEventListener("abort", cancel);
  return new Promise((resolve, reject) => {
    call.onQuestion = () => {
      resolve(undefined);
    };
    call.result?.then(resolve, reject);
    if (call.open.length > 0) resolve(undefined);
  }).finally(() => {
    signal.removeEventListener("abort", cancel);
  });
}

function park(call) {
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

function abandon(call) {
  call.life.abort();
  dismiss(call);
}

/** Lets the handler go on as if the user had dismissed its questions. */
function dismiss(call) {
  call.isOver = true;
  for (const asked of call.open.splice(0)) asked.resume({ action: "cancel" });
}

/** Like `server.connect(transport)`, and serves 2026-07-28 clients too. */
export async function connectStdio(server, transport) {
  const core = "registerTool" in server ? server.server : server;
  const base = Object.getPrototypeOf(core);
  const idle = Object.assign({}, core);
  // A method that was replaced on the instance would not act on a copy.
  for (const key in idle) if (key in base) Reflect.deleteProperty(idle, key);
  await server.connect(transport);
  const { onmessage: serveOld, onclose: disconnect } = transport;
  const start = () => Promise.resolve();
  transport.onmessage = (message, extra) => {
    const isRequest = "id" in message && "method" in message;
    if (!isRequest) return serveOld?.(message, extra);
    const meta = message.params?._meta ?? {};
    let target = transport;
    if (message.method === "server/discover") {
      // A copy answers, since the client may yet fall back to `initialize`.
      const copy = Object.setPrototypeOf({ ...idle }, base);
      target = { start, close: start, send: transport.send.bind(transport) };
      serveStdio(() => copy, { transport: target });
    } else if ("io.modelcontextprotocol/protocolVersion" in meta) {
      disconnect?.();
      transport.start = start;
      serveStdio(() => server, { transport });
    } else transport.onmessage = serveOld;
    target.onmessage?.(message, extra);
  };
}
