// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z as z4 } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";
import { z as z3 } from "zod/v3";

/**
 * Lets the SDK use a schema or shape of either zod 3 or zod 4, for those whose version another
 * package decides. Clients see the JSON Schema and the validation that SDK 1.x gave them.
 */
function anyZod(source) {
  const given = source;
  if (!given || given.adapted === true) return given;
  const isSchema = "_def" in given || "_zod" in given;
  const parts = isSchema ? [given] : Object.values(given);
  const isZod4 = parts.every((part) => "_zod" in part);
  const asObject = () => (isZod4 ? z4.object(given) : z3.object(given));
  const schema = isSchema ? given : asObject();
  // Each copy of zod 4 may keep descriptions in a registry of its own.
  const override = ({ zodSchema, jsonSchema }) => {
    const { description } = zodSchema;
    if (description) Object.assign(jsonSchema, { description });
  };
  const convert = (io) => () => {
    if (!schema.shape || parts.length === 0) return { type: "object", properties: {} };
    if (isZod4) return z4.toJSONSchema(schema, { io, target: "draft-7", override });
    return zodToJsonSchema(schema, { strictUnions: true, pipeStrategy: io });
  };
  const validate = async (value) => {
    const parsed = await schema.safeParseAsync(value);
    return parsed.success ? { value: parsed.data } : { issues: parsed.error.issues };
  };
  const jsonSchema = { input: convert("input"), output: convert("output") };
  const standard = { version: 1, vendor: "zod", validate, jsonSchema };
  // The SDK looks for completable prompt arguments in `shape`.
  return { adapted: true, shape: schema.shape, "~standard": standard };
}

/** Applies `anyZod` to each schema in the configuration of a tool or a prompt. */
function anyZodConfig(config) {
  const given = config;
  return {
    ...config,
    inputSchema: anyZod(given.inputSchema),
    outputSchema: anyZod(given.outputSchema),
    argsSchema: anyZod(given.argsSchema),
  };
}

/** Adds the names of SDK 1.x to a handler's context, for code that still reads them. */
function flatContext(context) {
  const current = context;
  if (!current?.mcpReq) return context;
  const { mcpReq, http } = current;
  const headers = {};
  http?.req?.headers.forEach((value, name) => (headers[name] = value));
  return {
    signal: mcpReq.signal,
    requestId: mcpReq.id,
    _meta: mcpReq._meta,
    sendNotification: mcpReq.notify,
    sendRequest: mcpReq.send,
    authInfo: http?.authInfo,
    requestInfo: http?.req && { headers, url: new URL(http.req.url) },
    closeSSEStream: http?.closeSSE,
    closeStandaloneSSEStream: http?.closeStandaloneSSE,
    ...current,
  };
}

/** Gives a handler its context, which is the last argument, with the names of SDK 1.x. */
function withFlatContext(handler) {
  const call = handler;
  return (...args) => call(...args.slice(0, -1), flatContext(args[args.length - 1]));
}

/**
 * An `McpServer` with the registration methods of SDK 1.x, for code that wraps them or decides
 * their arguments at run time. Once all code calls the `register…` methods directly, it can go.
 */
export class VariadicMcpServer extends McpServer {
  tool(name, ...rest) {
    const callback = rest.pop();
    const description = typeof rest[0] === "string" ? rest.shift() : undefined;
    const fields = Object.values(rest[0] ?? {});
    const isShape = fields.length === 0 || fields.some((field) => "safeParse" in Object(field));
    const inputSchema = isShape ? rest.shift() : undefined;
    return addEntry(this, "registerTool", name, { description, inputSchema, annotations: rest[0] }, callback);
  }

  prompt(name, ...rest) {
    const callback = rest.pop();
    const description = typeof rest[0] === "string" ? rest.shift() : undefined;
    return addEntry(this, "registerPrompt", name, { description, argsSchema: rest[0] }, callback);
  }

  resource(name, uri, ...rest) {
    const callback = withFlatContext(rest.pop());
    return super.registerResource(name, uri, rest[0] ?? {}, callback);
  }

  registerTool(name, config, callback) {
    return addEntry(this, "registerTool", name, config, callback);
  }

  registerPrompt(name, config, callback) {
    return addEntry(this, "registerPrompt", name, config, callback);
  }
}

/** Goes straight to the SDK, so that a wrapper around both the old and the new method sees a call once. */
function addEntry(
  server,
  method,
  name,
  config,
  callback,
) {
  const register = Reflect.get(McpServer.prototype, method);
  return register.call(server, name, anyZodConfig(config), withFlatContext(callback));
}

/** The protocol-level server, which McpServer wraps. */
function coreOf(server) {
  return "registerTool" in server ? server.server : server;
}

const copiers = new WeakMap();

/**
 * Like `new Kind(...args)`, and notes what is registered on the server, for `copyOf`. To do without
 * the two, build the server and register on it in one function, and call that for each connection.
 */
export function copyable(
  Kind,
  ...args
) {
  const methods = ["registerTool", "registerPrompt", "registerResource", "registerCapabilities", "update"];
  methods.push("setRequestHandler", "removeRequestHandler", "setNotificationHandler", "removeNotificationHandler");
  methods.push("tool", "prompt", "resource", "use");
  const calls = [];
  let depth = 0;
  const watch = (target) => {
    for (const name of methods) {
      const method = Reflect.get(target, name);
      if (typeof method !== "function") continue;
      const apply = (_method, _self, values) => {
        depth += 1;
        try {
          const result = Reflect.apply(method, target, values);
          // The SDK's own calls happen again by themselves.
          if (depth === 1) calls.push({ target, name, values, result });
          if (result instanceof Object) watch(result);
          return result;
        } finally {
          depth -= 1;
        }
      };
      // A proxy keeps the method's own properties, such as those of a test's spy.
      Reflect.set(target, name, new Proxy(method, { apply }));
    }
  };
  const original = new Kind(...args);
  // A test's stand-in for the server may have no inner one.
  const core = (coreOf(original)) ?? original;
  new Set([original, core]).forEach(watch);
  const makeCopy = () => {
    const copy = new Kind(...args);
    const twins = new Map().set(original, copy).set(core, coreOf(copy));
    for (const { target, name, values, result } of calls) {
      const twin = twins.get(target);
      twins.set(result, twin[name]?.(...values) ?? {});
    }
    const { onerror, oninitialized, fallbackRequestHandler, fallbackNotificationHandler } = coreOf(core);
    Object.assign(coreOf(copy), { onerror, oninitialized, fallbackRequestHandler, fallbackNotificationHandler });
    return copy;
  };
  copiers.set(original, makeCopy).set(core, makeCopy);
  return original;
}

/** A new server with the same handlers, and so the same state. One server holds only one connection. */
export function copyOf(server) {
  // A plain object is a test's stand-in, and holds no connection.
  if (server.constructor === Object) return server;
  const makeCopy = copiers.get(server);
  if (!makeCopy) throw new Error("Only a server that was made by copyable() can be copied");
  return makeCopy();
}

/**
 * Connects a server, and returns a function that frees it for the SDK's 2026-07-28 entry points.
 * The close handlers of both still run once, when the transport closes.
 */
async function attach(server, transport) {
  const ignore = () => undefined;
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
function namesRevision(message) {
  const { params } = message ?? {};
  return "io.modelcontextprotocol/protocolVersion" in Object(params?._meta);
}

/** Whether a request is of 2026-07-28 or later, and so has no session. */
function isModernRequest(request, body) {
  const name = "mcp-protocol-version";
  const headers = request.headers;
  const sent = headers instanceof Headers ? headers.get(name) : headers[name];
  const { method } = body ?? {};
  const isNew = (sent ?? "") >= "2026-07-28" && method !== "initialize";
  return request.method === "POST" && (isNew || namesRevision(body));
}

const modernSettings = new WeakMap();

/** Connects a server, and gives a handler with which it can answer one 2026-07-28 request instead. */
function modernHandler(server, transport) {
  const observe = transport.onmessage;
  const attached = attach(server, transport);
  const serve = async (request, extra = {}) => {
    const settings = modernSettings.get(transport);
    const options = { ...settings?.options, legacy: "reject" };
    const detach = await attached;
    detach();
    let response = settings?.refuse(request);
    if (!response) {
      const { parsedBody, ...about } = extra;
      if (parsedBody) observe?.(parsedBody, { ...about, request });
      const handler = createMcpHandler(() => server, options);
      response = await handler.fetch(request, extra);
    }
    // No session follows, so the transport closes with the reply. What the
    // server sends after that is dropped; with no connection it would throw.
    const core = coreOf(server);
    const done = () => Promise.resolve();
    const finish = async () => {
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
export async function connectHttp(server, transport) {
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
    const message = req;
    let body = parsedBody;
    if (body === undefined && req.headers["mcp-method"]) {
      try {
        body = await (await toWebRequest(message, undefined, options)).json();
      } catch (error) {
        const isTooLarge = error.status === 413;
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
