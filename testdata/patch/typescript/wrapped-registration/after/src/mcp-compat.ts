// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import {
  type AuthInfo,
  type BaseToolCallback,
  type CallToolResult,
  type GetPromptResult,
  McpServer,
  type ReadResourceCallback,
  type ReadResourceTemplateCallback,
  type RegisteredPrompt,
  type RegisteredResource,
  type RegisteredResourceTemplate,
  type RegisteredTool,
  type ResourceMetadata,
  type ResourceTemplate,
  type ServerContext,
  type StandardSchemaV1,
  type StandardSchemaWithJSON,
  type ToolAnnotations,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";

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
function zod3<Given extends object | undefined>(given: Given): Zod3<Given> {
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
function zod3Config<Config extends object>(config: Config): Zod3Config<Config> {
  const given = config as Partial<Record<Zod3Key, Zod3Shape>>;
  return {
    ...config,
    inputSchema: zod3(given.inputSchema),
    outputSchema: zod3(given.outputSchema),
    argsSchema: zod3(given.argsSchema),
  } as Zod3Config<Config>;
}

type Current = ServerContext["mcpReq"];
export type IsomorphicHeaders = Record<string, string | string[] | undefined>;
export interface RequestInfo {
  headers: IsomorphicHeaders;
  url?: URL;
}

/** The second argument of a handler as SDK 1.x shaped it. */
export interface FlatContext {
  signal: AbortSignal;
  requestId: Current["id"];
  _meta?: Current["_meta"];
  sendNotification: Current["notify"];
  sendRequest: Current["send"];
  sessionId?: string;
  authInfo?: AuthInfo;
  requestInfo?: RequestInfo;
  closeSSEStream?: () => void;
  closeStandaloneSSEStream?: () => void;
}

/** Adds the names of SDK 1.x to a handler's context, for code that still reads them. */
function flatContext<Context>(context: Context): Context extends object ? Context & FlatContext : Context {
  const current = context as unknown as ServerContext | undefined;
  if (!current?.mcpReq) return context as never;
  const { mcpReq, http } = current;
  const headers: Record<string, string> = {};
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
  } as never;
}

/** Gives a handler its context, which is the last argument, with the names of SDK 1.x. */
function withFlatContext<Result>(handler: (...args: never[]) => Result): (...args: unknown[]) => Result {
  const call = handler as (...args: unknown[]) => Result;
  return (...args) => call(...args.slice(0, -1), flatContext(args[args.length - 1] as ServerContext));
}

type OnTool<Args = undefined> = BaseToolCallback<CallToolResult, ServerContext & FlatContext, Zod3<Args>>;
type OnPrompt<Args = undefined> = BaseToolCallback<GetPromptResult, ServerContext & FlatContext, Zod3<Args>>;
type Register<Config, Entry> = (name: string, config: Config, callback: never) => Entry;
type Described = Pick<RegisteredTool, "title" | "description" | "_meta">;
type ShapeOrSchema = Zod3Shape | Zod3Schema;
/**
 * No call matches an overload with this, which lets the subclass stand wherever an `McpServer` is expected.
 * It has the real one's type parameters, so that the parameters of a wrapper are still inferred.
 */
type Inherited<Generics> = Extract<never, Generics>;

/**
 * An `McpServer` with the registration methods of SDK 1.x, for code that wraps them or decides
 * their arguments at run time. Once all code calls the `register…` methods directly, it can go.
 */
export class VariadicMcpServer extends McpServer {
  tool(name: string, callback: OnTool): RegisteredTool;
  tool(name: string, description: string, callback: OnTool): RegisteredTool;
  tool<Args extends Zod3Shape>(name: string, given: Args | ToolAnnotations, callback: OnTool<Args>): RegisteredTool;
  tool<Args extends Zod3Shape>(
    name: string,
    description: string,
    given: Args | ToolAnnotations,
    callback: OnTool<Args>,
  ): RegisteredTool;
  tool<Args extends Zod3Shape>(
    name: string,
    shape: Args,
    hints: ToolAnnotations,
    callback: OnTool<Args>,
  ): RegisteredTool;
  tool<Args extends Zod3Shape>(
    name: string,
    description: string,
    shape: Args,
    hints: ToolAnnotations,
    callback: OnTool<Args>,
  ): RegisteredTool;
  tool(name: string, ...rest: unknown[]): RegisteredTool {
    const callback = rest.pop();
    const description = typeof rest[0] === "string" ? rest.shift() : undefined;
    const fields = Object.values(rest[0] ?? {});
    const isShape = fields.length === 0 || fields.some((field) => "safeParse" in Object(field));
    const inputSchema = isShape ? rest.shift() : undefined;
    return addEntry(this, "registerTool", name, { description, inputSchema, annotations: rest[0] }, callback);
  }

  prompt(name: string, callback: OnPrompt): RegisteredPrompt;
  prompt(name: string, description: string, callback: OnPrompt): RegisteredPrompt;
  prompt<Args extends Zod3Shape>(name: string, shape: Args, callback: OnPrompt<Args>): RegisteredPrompt;
  prompt<Args extends Zod3Shape>(
    name: string,
    description: string,
    shape: Args,
    callback: OnPrompt<Args>,
  ): RegisteredPrompt;
  prompt(name: string, ...rest: unknown[]): RegisteredPrompt {
    const callback = rest.pop();
    const description = typeof rest[0] === "string" ? rest.shift() : undefined;
    return addEntry(this, "registerPrompt", name, { description, argsSchema: rest[0] }, callback);
  }

  resource(name: string, uri: string, callback: ReadResourceCallback): RegisteredResource;
  resource(name: string, uri: string, metadata: ResourceMetadata, callback: ReadResourceCallback): RegisteredResource;
  resource(name: string, uri: ResourceTemplate, callback: ReadResourceTemplateCallback): RegisteredResourceTemplate;
  resource(
    name: string,
    uri: ResourceTemplate,
    metadata: ResourceMetadata,
    callback: ReadResourceTemplateCallback,
  ): RegisteredResourceTemplate;
  resource(name: string, uri: unknown, ...rest: unknown[]): RegisteredResource | RegisteredResourceTemplate {
    const callback = withFlatContext(rest.pop() as () => never);
    return super.registerResource(name, uri as string, rest[0] ?? {}, callback);
  }

  override registerTool<Output extends ShapeOrSchema, Args extends ShapeOrSchema | undefined = undefined>(
    name: never,
    config: Inherited<[Output, Args]>,
    callback: never,
  ): RegisteredTool;
  override registerTool<Output extends ShapeOrSchema, Args extends ShapeOrSchema | undefined = undefined>(
    name: string,
    config: Described & { inputSchema?: Args; outputSchema?: Output; annotations?: ToolAnnotations },
    callback: OnTool<Args>,
  ): RegisteredTool;
  override registerTool(name: string, config: unknown, callback: unknown): RegisteredTool {
    return addEntry(this, "registerTool", name, config as object, callback);
  }

  override registerPrompt<Args extends Zod3Shape>(
    name: never,
    config: Inherited<Args>,
    callback: never,
  ): RegisteredPrompt;
  override registerPrompt<Args extends Zod3Shape>(
    name: string,
    config: Described & { argsSchema?: Args },
    callback: OnPrompt<Args>,
  ): RegisteredPrompt;
  override registerPrompt(name: string, config: unknown, callback: unknown): RegisteredPrompt {
    return addEntry(this, "registerPrompt", name, config as object, callback);
  }
}

/** Goes straight to the SDK, so that a wrapper around both the old and the new method sees a call once. */
function addEntry<Entry>(
  server: McpServer,
  method: "registerTool" | "registerPrompt",
  name: string,
  config: object,
  callback: unknown,
): Entry {
  const register = Reflect.get(McpServer.prototype, method) as unknown as Register<object, Entry>;
  return register.call(server, name, zod3Config(config), withFlatContext(callback as () => unknown) as never);
}

export type ToolCallback<Args = undefined> = BaseToolCallback<CallToolResult, ServerContext, Zod3<Args>>;

/**
 * The arguments that set a handler for the method which a zod schema of the whole message names.
 * As in SDK 1.x, the schema parses the message, and the handler receives the result.
 */
export function keyedBy<Message>(
  schema: { parse(message: unknown): Message },
  handler: (message: Message, context: ServerContext) => unknown,
): [string, { params: StandardSchemaV1 }, (params: unknown, context: unknown) => never] {
  const method = (schema as unknown as { shape: { method: { value: string } } }).shape.method.value;
  const params: StandardSchemaV1 = { "~standard": { version: 1, vendor: "none", validate: (value) => ({ value }) } };
  const handle = (params: unknown, context: unknown) =>
    handler(schema.parse({ method, params }), context as ServerContext);
  return [method, { params }, handle as (params: unknown, context: unknown) => never];
}
