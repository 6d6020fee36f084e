import {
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
  type ToolAnnotations,
} from "@modelcontextprotocol/server";
import { zod3Config } from "./config.js";
import type { FlatContext } from "./flat-context.js";
import { withFlatContext } from "./with-flat-context.js";
import type { Zod3, Zod3Schema, Zod3Shape } from "./zod3-types.js";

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
