// Adapters between this project and version 2 of the MCP SDK.
// Written by mcp-migrate, and yours to change: nothing regenerates this file.

import { type BaseToolCallback, type CallToolResult, type GetPromptResult, McpServer, PROTOCOL_VERSION_META_KEY, type Server, type ServerContext, type StandardSchemaWithJSON, type Transport } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { z } from 'zod'

type Zod4Shape = z.ZodRawShape
type Zod4Schema = z.core.$ZodType
type Zod4<Given> = Given extends Zod4Shape
	? StandardSchemaWithJSON<unknown, z.infer<z.ZodObject<Given>>>
	: Given extends Zod4Schema
		? StandardSchemaWithJSON<unknown, z.infer<Given>>
		: undefined

/**
 * Gives the SDK a zod 4 schema or shape with the JSON Schema (draft 7) that SDK 1.x sent for it.
 * It also takes those that `registerTool` refuses: generic shapes, `zod/mini`, and zod before 4.2.
 */
export function zod4<Given extends object | undefined>(given: Given): Zod4<Given>
export function zod4(given: object | undefined): object | undefined {
	if (!given || (given as { adapted?: unknown }).adapted === true) return given
	const schema = ('_zod' in given ? given : z.object(given as Zod4Shape)) as z.ZodObject
	const convert = (io: 'input' | 'output') => () =>
		schema.shape ? z.toJSONSchema(schema, { io, target: 'draft-7' }) : { type: 'object', properties: {} }
	const jsonSchema = { input: convert('input'), output: convert('output') }
	// The SDK looks for completable prompt arguments in `shape`.
	return { adapted: true, shape: schema.shape, '~standard': { ...schema['~standard'], jsonSchema } }
}

// The types of SDK 1.x for schemas, and for callbacks whose arguments a zod shape describes.
export type AnySchema = Zod4Schema
export type AnyObjectSchema = z.ZodObject<Zod4Shape>
export type ZodRawShapeCompat = Zod4Shape
export type SchemaInput<Schema> = Schema extends AnySchema ? z.input<Schema> : never
export type SchemaOutput<Schema> = Schema extends AnySchema ? z.output<Schema> : never
export type ShapeOutput<Shape extends Zod4Shape> = z.infer<z.ZodObject<Shape>>
export type ToolCallback<Args = undefined> = BaseToolCallback<CallToolResult, ServerContext, Zod4<Args>>
export type PromptCallback<Args = undefined> = BaseToolCallback<GetPromptResult, ServerContext, Zod4<Args>>

type Zod4Key = 'inputSchema' | 'outputSchema' | 'argsSchema'
type Zod4Config<Config> = {
	[Key in keyof Config]: Key extends Zod4Key ? Zod4<Required<Config>[Key]> : Config[Key]
}

/** Applies `zod4` to each schema in the configuration of a tool or a prompt. */
export function zod4Config<Config extends object>(config: Config): Zod4Config<Config> {
	const { inputSchema, outputSchema, argsSchema } = config as Partial<Record<Zod4Key, object>>
	const schemas = { inputSchema: zod4(inputSchema), outputSchema: zod4(outputSchema), argsSchema: zod4(argsSchema) }
	return { ...config, ...schemas } as Zod4Config<Config>
}

/** The protocol-level server, which McpServer wraps. */
function coreOf(server: McpServer | Server): Server {
	return server instanceof McpServer ? server.server : server
}

/**
 * Connects a server, and returns a function that frees it for the SDK's 2026-07-28 entry points.
 * The close handlers of both still run once, when the transport closes.
 */
async function attach(server: McpServer | Server, transport: Transport): Promise<() => void> {
	const ignore = (): void => undefined
	const { onclose = ignore } = transport
	let closing = onclose
	const own = (transport.onclose = () => closing())
	const connected = server.connect(transport)
	// A caller that does not wait may replace the handler that the server has just installed.
	const installed = transport.onclose
	await connected
	const disconnect = installed === own ? transport.onclose : installed
	return () => {
		const core = coreOf(server)
		const { onclose: onServerClose = ignore } = core
		core.onclose = closing = ignore
		disconnect()
		closing = () => {
			core.onclose = onServerClose
			onclose()
		}
	}
}

/** Whether a message names its protocol revision, as every request does from 2026-07-28 on. */
function namesRevision(message: unknown): boolean {
	const meta = (message as { params?: { _meta?: Record<string, unknown> } } | undefined)?.params?._meta
	return meta?.[PROTOCOL_VERSION_META_KEY] !== undefined
}

/**
 * Like `server.connect(transport)`, for clients of every revision. An older client is served by
 * that plain connection; one that opens with a 2026-07-28 message is handed to `serveStdio`.
 */
export async function connectStdio(server: McpServer | Server, transport: Transport): Promise<void> {
	const observe = transport.onmessage
	const detach = await attach(server, transport)
	const serveLegacy = transport.onmessage
	const modern: Transport = {
		start: () => Promise.resolve(),
		send: (message, options) => transport.send(message, options),
		close: () => transport.close(),
	}
	const reuse = (era: string): McpServer | Server => {
		// A client may try discovery and then fall back to `initialize`. The SDK expects a new server
		// for that; there is only this one, so reset it. The field is protected, not public API: to do
		// without it, build the server in a function and pass that to `serveStdio`.
		if (era === 'legacy') Reflect.set(coreOf(server), '_negotiatedProtocolVersion', undefined)
		return server
	}
	let opened = false
	transport.onmessage = (message, extra) => {
		if (!opened && namesRevision(message)) {
			detach()
			serveStdio(({ era }) => reuse(era), { transport: modern })
		}
		opened = true
		if (!modern.onmessage) return serveLegacy?.(message, extra)
		observe?.(message, extra)
		modern.onmessage(message, extra)
	}
}
