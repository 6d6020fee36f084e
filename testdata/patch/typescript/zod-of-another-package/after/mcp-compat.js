// Adapters between this project and version 2 of the MCP SDK.
// Written by mcp-migrate, and yours to change: nothing regenerates this file.

import { McpServer, PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z as z4 } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";
import { z as z3 } from "zod/v3";

/**
 * Lets the SDK use a schema or shape of either zod 3 or zod 4, for those whose version another
 * package decides. Clients see the JSON Schema and the validation that SDK 1.x gave them.
 */
export function anyZod(given) {
  if (!given || given.adapted === true) return given;
  const isSchema = "_def" in given || "_zod" in given;
  const parts = isSchema ? [given] : Object.values(given);
  const isZod4 = parts.every((part) => "_zod" in part);
  const asObject = () => (isZod4 ? z4.object(given) : z3.object(given));
  const schema = (isSchema ? given : asObject());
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
  // The SDK looks for completable prompt arguments in `shape`.
  return { adapted: true, shape: schema.shape, "~standard": { version: 1, vendor: "zod", validate, jsonSchema } };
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
