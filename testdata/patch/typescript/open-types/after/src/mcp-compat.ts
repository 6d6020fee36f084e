// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import type {
  GetPromptResult,
  McpServer,
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceMetadata,
  ResourceTemplateType,
  StandardSchemaWithJSON,
  TextContent,
  Tool,
  Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";

/** Until SDK 1.24, any further field of a protocol object could be read or set, at any depth. */
export type Open<T> = T extends (infer Item)[]
  ? Open<Item>[]
  : T extends object
    ? { [Key in keyof T]: Open<T[Key]> } & Record<string, unknown>
    : T;

export type OpenGetPromptResult = Open<GetPromptResult>;

export type OpenPrompt = Open<Prompt>;

export type OpenReadResourceResult = Open<ReadResourceResult>;

export type OpenResource = Open<Resource>;

export type OpenResourceTemplate = Open<ResourceTemplateType>;

export type OpenTextContent = Open<TextContent>;

/** A tool as SDK 1.x typed it. The new `Tool` takes only plain JSON types in `properties`. */
export type LooseTool = Omit<Tool, "inputSchema"> & {
  inputSchema: {
    type: "object";
    properties?: Record<string, unknown>;
    required?: string[];
    [key: string]: unknown;
  };
};

export type OpenTool = Open<LooseTool>;

export type OpenResourceMetadata = Open<ResourceMetadata>;

/** Gives the SDK a zod 3 shape, with the JSON Schema that clients had. */
export function zod3<Shape extends z.ZodRawShape>(
  shape: Shape,
): StandardSchemaWithJSON<unknown, z.infer<z.ZodObject<Shape>>> {
  const schema = z.object(shape);
  const toJson = (pipeStrategy: "input" | "output") => () => {
    if (Object.keys(shape).length === 0) return { properties: {} };
    const options = { strictUnions: true, pipeStrategy };
    return zodToJsonSchema(schema as never, options);
  };
  const jsonSchema = { input: toJson("input"), output: toJson("output") };
  const standard = { ...schema["~standard"], jsonSchema };
  return Object.create(schema, { "~standard": { value: standard } }) as never;
}

/** Like `server.connect(transport)`, and serves 2026-07-28 clients too. */
export async function connectStdio(server: McpServer | McpServer["server"], transport: Transport): Promise<void> {
  const core = "registerTool" in server ? server.server : server;
  const base = Object.getPrototypeOf(core) as object;
  const idle = { ...core };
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
