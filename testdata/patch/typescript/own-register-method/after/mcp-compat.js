// Adapters between this project and version 2 of the MCP SDK.
// Written by mcp-migrate, and yours to change: nothing regenerates this file.

import { McpServer, PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";

/**
 * Lets the SDK use a zod 3 schema or shape, which it would otherwise refuse.
 * Clients see the JSON Schema and the validation that SDK 1.x gave them.
 * Moving to zod 4 makes this unnecessary, but changes both.
 */
function zod3(given) {
  if (!given || given.adapted === true) return given;
  const isSchema = "safeParseAsync" in given;
  const schema = (isSchema ? given : z.object(given));
  const hasFields = isSchema ? "shape" in given : Object.keys(given).length > 0;
  const convert = (pipeStrategy) => () =>
    hasFields
      ? zodToJsonSchema(schema, { strictUnions: true, pipeStrategy })
      : { type: "object", properties: {} };
  const validate = async (value) => {
    const parsed = await schema.safeParseAsync(value);
    return parsed.success ? { value: parsed.data } : { issues: parsed.error.issues };
  };
  const jsonSchema = { input: convert("input"), output: convert("output") };
  // The SDK looks for completable prompt arguments in `shape`.
  return { adapted: true, shape: schema.shape, "~standard": { version: 1, vendor: "zod3", validate, jsonSchema } };
}

/** Applies `zod3` to each schema in the configuration of a tool or a prompt. */
function zod3Config(config) {
  const { inputSchema, outputSchema, argsSchema } = config;
  const schemas = { inputSchema: zod3(inputSchema), outputSchema: zod3(outputSchema), argsSchema: zod3(argsSchema) };
  return { ...config, ...schemas };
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
    const isShape = fields.length === 0 || fields.some((field) => typeof Object(field).safeParse === "function");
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
    return super.registerResource(name, uri, (rest[0] ?? {}), callback);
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
  const register = McpServer.prototype[method];
  return register.call(server, name, zod3Config(config), withFlatContext(callback));
}

/** The protocol-level server, which McpServer wraps. */
function coreOf(server) {
  return server instanceof McpServer ? server.server : server;
}

/**
 * Connects a server, and returns a function that frees it for the SDK's 2026-07-28 entry points.
 * The close handlers of both still run once, when the transport closes.
 */
async function attach(server, transport) {
  const ignore = () => undefined;
  const { onclose = ignore } = transport;
  let closing = onclose;
  const own = (transport.onclose = () => closing());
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

/** Whether a message names its protocol revision, as every request does from 2026-07-28 on. */
function namesRevision(message) {
  const meta = message?.params?._meta;
  return meta?.[PROTOCOL_VERSION_META_KEY] !== undefined;
}

/**
 * Like `server.connect(transport)`, for clients of every revision. An older client is served by
 * that plain connection; one that opens with a 2026-07-28 message is handed to `serveStdio`.
 */
export async function connectStdio(server, transport) {
  const observe = transport.onmessage;
  const detach = await attach(server, transport);
  const serveLegacy = transport.onmessage;
  const modern = {
    start: () => Promise.resolve(),
    send: (message, options) => transport.send(message, options),
    close: () => transport.close(),
  };
  const reuse = (era) => {
    // A client may try discovery and then fall back to `initialize`. The SDK expects a new server
    // for that; there is only this one, so reset it. The field is protected, not public API: to do
    // without it, build the server in a function and pass that to `serveStdio`.
    if (era === "legacy") Reflect.set(coreOf(server), "_negotiatedProtocolVersion", undefined);
    return server;
  };
  let opened = false;
  transport.onmessage = (message, extra) => {
    if (!opened && namesRevision(message)) {
      detach();
      serveStdio(({ era }) => reuse(era), { transport: modern });
    }
    opened = true;
    if (!modern.onmessage) return serveLegacy?.(message, extra);
    observe?.(message, extra);
    modern.onmessage(message, extra);
  };
}
