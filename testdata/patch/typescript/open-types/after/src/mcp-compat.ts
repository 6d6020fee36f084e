// Adapters between this project and version 2 of the MCP SDK.
// Written by mcp-migrate, and yours to change: nothing regenerates this file.

import { type GetPromptResult, McpServer, type Prompt, PROTOCOL_VERSION_META_KEY, type ReadResourceResult, type Resource, type ResourceMetadata, type ResourceTemplateType, type Server, type StandardSchemaWithJSON, type TextContent, type Tool, type Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";

/** Until SDK 1.24, any further field of a protocol object could be read or set, at any depth. */
type Open<T> = T extends (infer Item)[]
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
type LooseTool = Omit<Tool, "inputSchema"> & {
  inputSchema: { type: "object"; properties?: Record<string, unknown>; required?: string[]; [key: string]: unknown };
};

export type OpenTool = Open<LooseTool>;

export type OpenResourceMetadata = Open<ResourceMetadata>;

export type Zod3Shape = z.ZodRawShape;
export type Zod3Schema = z.ZodTypeAny;
export type Zod3<Given> = Given extends Zod3Shape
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
