// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  type CreateMcpHandlerOptions,
  type JSONRPCMessage,
  type McpHttpHandler,
  type McpServer,
  type StandardSchemaWithJSON,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";

/** Lets old clients resume a stream. Like the example in SDK 1.x, it never forgets an event. */
export class InMemoryEventStore {
  events: { id: string; streamId: string; message: JSONRPCMessage }[] = [];

  storeEvent(streamId: string, message: JSONRPCMessage): Promise<string> {
    const id = [streamId, this.events.length, Math.random().toString(36).slice(2)].join("_");
    this.events.push({ id, streamId, message });
    return Promise.resolve(id);
  }

  async replayEventsAfter(
    lastEventId: string,
    { send }: { send: (eventId: string, message: JSONRPCMessage) => Promise<void> },
  ): Promise<string> {
    const last = this.events.find(({ id }) => id === lastEventId);
    if (!last) return "";
    for (const { id, streamId, message } of this.events.slice(this.events.indexOf(last) + 1)) {
      if (streamId === last.streamId) await send(id, message);
    }
    return last.streamId;
  }
}

export type Zod3Shape = z.ZodRawShape;
export type Zod3Schema = z.ZodTypeAny;
export type Zod3<Given> = Given extends Zod3Shape
  ? StandardSchemaWithJSON<unknown, z.infer<z.ZodObject<Given>>>
  : Given extends Zod3Schema
    ? StandardSchemaWithJSON<unknown, z.infer<Given>>
    : undefined;

// Each schema is converted once, however many servers are built with it.
const zod3Schemas = new WeakMap<object, unknown>();

/** Gives the SDK a zod 3 schema or shape, as clients knew it from SDK 1.x. */
export function zod3<Given extends object | undefined>(given: Given): Zod3<Given> {
  const source = given as { adapted?: unknown } | undefined;
  if (!source || source.adapted === true) return source as never;
  if (zod3Schemas.has(source)) return zod3Schemas.get(source) as never;
  const isSchema = "safeParseAsync" in source;
  const whole: unknown = isSchema ? source : z.object(source as Zod3Shape);
  const schema = whole as z.AnyZodObject;
  const toJson = (pipeStrategy: "input" | "output"): (() => unknown) => {
    const fields = isSchema ? "shape" in source : Object.keys(source).length;
    const options = { strictUnions: true, pipeStrategy };
    let json: unknown = fields ? undefined : { type: "object", properties: {} };
    return () => (json ??= zodToJsonSchema(schema as never, options));
  };
  const validate = async (value: unknown): Promise<object> => {
    const parsed = await schema.safeParseAsync(value);
    if (parsed.success) return { value: parsed.data };
    return { issues: (parsed as z.SafeParseError<unknown>).error.issues };
  };
  const jsonSchema = { input: toJson("input"), output: toJson("output") };
  const standard = { version: 1, vendor: "zod3", validate, jsonSchema };
  const added = { adapted: { value: true }, "~standard": { value: standard } };
  const adapted: unknown = Object.create(schema, added);
  zod3Schemas.set(source, adapted);
  return adapted as never;
}

type Zod3Key = "inputSchema" | "outputSchema" | "argsSchema";
type Zod3Config<Config> = {
  [K in keyof Config]: K extends Zod3Key ? Zod3<Required<Config>[K]> : Config[K];
};

/** Applies `zod3` to each schema in the configuration of a tool or a prompt. */
export function zod3Config<Config extends object>(config: Config): Zod3Config<Config> {
  const given = config as Partial<Record<Zod3Key, Zod3Shape>>;
  return {
    ...config,
    inputSchema: zod3(given.inputSchema),
    outputSchema: zod3(given.outputSchema),
    argsSchema: zod3(given.argsSchema),
  } as Zod3Config<Config>;
}

export type AnyServer = McpServer | McpServer["server"];

/** The protocol-level server, which McpServer wraps. */
function coreOf(server: AnyServer): McpServer["server"] {
  return "registerTool" in server ? server.server : server;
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
