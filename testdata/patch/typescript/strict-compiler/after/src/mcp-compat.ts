// Adapters between this project and version 2 of the MCP SDK.
// Written by mcp-migrate, and yours to change: nothing regenerates this file.

import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import { createMcpHandler, type CreateMcpHandlerOptions, type JSONRPCMessage, type McpHttpHandler, McpServer, PROTOCOL_VERSION_META_KEY, type Server, type StandardSchemaWithJSON, type Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";

/** Lets old clients resume a stream. Like the example in SDK 1.x, it never forgets an event. */
export class InMemoryEventStore {
  events: { id: string; streamId: string; message: JSONRPCMessage }[] = [];

  async storeEvent(streamId: string, message: JSONRPCMessage): Promise<string> {
    const id = `${streamId}_${this.events.length}_${Math.random().toString(36).slice(2)}`;
    this.events.push({ id, streamId, message });
    return id;
  }

  async replayEventsAfter(
    lastEventId: string,
    { send }: { send: (eventId: string, message: JSONRPCMessage) => Promise<void> },
  ): Promise<string> {
    const position = this.events.findIndex(({ id }) => id === lastEventId);
    const last = this.events[position];
    if (!last) return "";
    for (const { id, streamId, message } of this.events.slice(position + 1)) {
      if (streamId === last.streamId) await send(id, message);
    }
    return last.streamId;
  }
}

export type Zod3Shape = z.ZodRawShape;
export type Zod3Schema = z.ZodTypeAny;
type Zod3<Given> = Given extends Zod3Shape
  ? StandardSchemaWithJSON<unknown, z.infer<z.ZodObject<Given>>>
  : Given extends Zod3Schema
    ? StandardSchemaWithJSON<unknown, z.infer<Given>>
    : undefined;

/**
 * Lets the SDK use a zod 3 schema or shape, which it would otherwise refuse.
 * Clients see the JSON Schema and the validation that SDK 1.x gave them.
 * Moving to zod 4 makes this unnecessary, but changes both.
 */
export function zod3<Given extends object | undefined>(given: Given): Zod3<Given>;
export function zod3(given: object | undefined): object | undefined {
  if (!given || (given as { adapted?: unknown }).adapted === true) return given;
  const isSchema = "safeParseAsync" in given;
  const schema = (isSchema ? given : z.object(given as z.ZodRawShape)) as z.AnyZodObject;
  const hasFields = isSchema ? "shape" in given : Object.keys(given).length > 0;
  const convert = (pipeStrategy: "input" | "output") => () =>
    hasFields
      ? zodToJsonSchema(schema as never, { strictUnions: true, pipeStrategy })
      : { type: "object", properties: {} };
  const validate = async (value: unknown) => {
    const parsed = await schema.safeParseAsync(value);
    return parsed.success ? { value: parsed.data } : { issues: (parsed as z.SafeParseError<unknown>).error.issues };
  };
  const jsonSchema = { input: convert("input"), output: convert("output") };
  // The SDK looks for completable prompt arguments in `shape`.
  return { adapted: true, shape: schema.shape, "~standard": { version: 1, vendor: "zod3", validate, jsonSchema } };
}

type Zod3Key = "inputSchema" | "outputSchema" | "argsSchema";
type Zod3Config<Config> = {
  [Key in keyof Config]: Key extends Zod3Key ? Zod3<Required<Config>[Key]> : Config[Key];
};

/** Applies `zod3` to each schema in the configuration of a tool or a prompt. */
export function zod3Config<Config extends object>(config: Config): Zod3Config<Config> {
  const { inputSchema, outputSchema, argsSchema } = config as Partial<Record<Zod3Key, object>>;
  const schemas = { inputSchema: zod3(inputSchema), outputSchema: zod3(outputSchema), argsSchema: zod3(argsSchema) };
  return { ...config, ...schemas } as Zod3Config<Config>;
}

/** The protocol-level server, which McpServer wraps. */
function coreOf(server: McpServer | Server): Server {
  return server instanceof McpServer ? server.server : server;
}

/**
 * Connects a server, and returns a function that frees it for the SDK's 2026-07-28 entry points.
 * The close handlers of both still run once, when the transport closes.
 */
async function attach(server: McpServer | Server, transport: Transport): Promise<() => void> {
  const ignore = (): void => undefined;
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
function namesRevision(message: unknown): boolean {
  const meta = (message as { params?: { _meta?: Record<string, unknown> } } | undefined)?.params?._meta;
  return meta?.[PROTOCOL_VERSION_META_KEY] !== undefined;
}

/** Whether an HTTP request is of revision 2026-07-28 or later, which has no `initialize` and no session. */
function isModernRequest(request: { method?: string | undefined; headers: object }, body?: unknown): boolean {
  const { headers } = request;
  const name = "mcp-protocol-version";
  const version: unknown = headers instanceof Headers ? headers.get(name) : Reflect.get(headers, name);
  const initializes = (body as { method?: unknown } | undefined)?.method === "initialize";
  const announced = typeof version === "string" && version >= "2026-07-28" && !initializes;
  return request.method === "POST" && (announced || namesRevision(body));
}

/** What a transport's options ask of 2026-07-28 requests, which do not pass through the transport. */
interface ModernSettings {
  options: CreateMcpHandlerOptions;
  refuse: (request: Request) => Response | undefined;
  hasSession: boolean;
  another: () => Transport;
}

export const modernSettings = new WeakMap<Transport, ModernSettings>();

/** A handler that takes an attached server off its transport, and lets it answer one 2026-07-28 request. */
function modernHandler(
  server: McpServer | Server,
  transport: Transport,
  attached: Promise<() => void>,
): McpHttpHandler["fetch"] {
  return async (request, extra) => {
    const settings = modernSettings.get(transport);
    const handler = createMcpHandler(() => server, { ...settings?.options, legacy: "reject" });
    const detach = await attached;
    detach();
    const response = settings?.refuse(request) ?? (await handler.fetch(request, extra));
    const core = coreOf(server);
    // No session follows, so the transport closes as soon as the reply is complete. What the
    // server sends after that is dropped; without a connection it would throw.
    const done = (): Promise<void> => Promise.resolve();
    const finish = async (): Promise<void> => {
      await transport.close();
      await core.connect({ start: done, send: done, close: done });
    };
    if (core.transport) core.onclose = () => void finish().catch(done);
    else await finish();
    return response;
  };
}

/**
 * Like `server.connect(transport)`, for clients of every revision. If the first request given to
 * `transport.handleRequest` is a 2026-07-28 one, the SDK's handler for that revision answers it, so
 * every check made before that call covers both kinds of client. Use a new server each time.
 */
export async function connectHttp(server: McpServer | Server, transport: Transport): Promise<void> {
  if (!(transport instanceof NodeStreamableHTTPServerTransport)) return server.connect(transport);
  const attached = attach(server, transport);
  const serveModern = toNodeHandler({ fetch: modernHandler(server, transport, attached) });
  const serveLegacy = transport.handleRequest.bind(transport);
  let opened = false;
  transport.handleRequest = async (req, res, body) => {
    if (opened) return serveLegacy(req, res, body);
    opened = true;
    const message = req as Parameters<typeof toWebRequest>[0];
    if (body === undefined && req.method === "POST" && req.headers["mcp-method"]) {
      body = await toWebRequest(message)
        .then((request) => request.json())
        .catch(() => null);
    }
    return isModernRequest(req, body) ? serveModern(message, res, body) : serveLegacy(req, res, body);
  };
  await attached;
}

/**
 * Like `server.connect(transport)`, for clients of every revision. An older client is served by
 * that plain connection; one that opens with a 2026-07-28 message is handed to `serveStdio`.
 */
export async function connectStdio(server: McpServer | Server, transport: Transport): Promise<void> {
  const observe = transport.onmessage;
  const detach = await attach(server, transport);
  const serveLegacy = transport.onmessage;
  const modern: Transport = {
    start: () => Promise.resolve(),
    send: (message, options) => transport.send(message, options),
    close: () => transport.close(),
  };
  const reuse = (era: string): McpServer | Server => {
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
