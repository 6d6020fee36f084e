// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import type {
	BaseToolCallback,
	CallToolResult,
	ServerContext,
	StandardSchemaWithJSON,
} from '@modelcontextprotocol/server'
import { z } from 'zod'

export type Zod4Shape = z.ZodRawShape
export type Zod4Schema = z.core.$ZodType
export type Zod4<Given> = Given extends Zod4Shape
	? StandardSchemaWithJSON<unknown, z.infer<z.ZodObject<Given>>>
	: Given extends Zod4Schema
		? StandardSchemaWithJSON<unknown, z.infer<Given>>
		: undefined

export type ToolCallback<Args = undefined> = BaseToolCallback<CallToolResult, ServerContext, Zod4<Args>>

/**
 * Gives the SDK a zod 4 schema or shape with the JSON Schema (draft 7) that SDK 1.x sent for it.
 * It also takes those that `registerTool` refuses: generic shapes, `zod/mini`, and zod before 4.2.
 */
export function zod4<Given extends object | undefined>(given: Given): Zod4<Given> {
	const source = given as { adapted?: unknown } | undefined
	if (!source || source.adapted === true) return source as never
	const whole = '_zod' in source ? source : z.object(source as Zod4Shape)
	const schema = whole as z.ZodObject
	const toJson = (io: 'input' | 'output') => () => {
		if (!('shape' in whole)) return { type: 'object', properties: {} }
		return z.toJSONSchema(schema, { io, target: 'draft-7' })
	}
	const jsonSchema = { input: toJson('input'), output: toJson('output') }
	const standard = { ...schema['~standard'], jsonSchema }
	// The SDK looks for completable prompt arguments in `shape`.
	return { adapted: true, shape: schema.shape, '~standard': standard } as never
}

type Zod4Key = 'inputSchema' | 'outputSchema' | 'argsSchema'
type Zod4Config<Config> = {
	[K in keyof Config]: K extends Zod4Key ? Zod4<Required<Config>[K]> : Config[K]
}

/** Applies `zod4` to each schema in the configuration of a tool or a prompt. */
export function zod4Config<Config extends object>(config: Config): Zod4Config<Config> {
	const given = config as Partial<Record<Zod4Key, Zod4Shape>>
	return {
		...config,
		inputSchema: zod4(given.inputSchema),
		outputSchema: zod4(given.outputSchema),
		argsSchema: zod4(given.argsSchema),
	} as Zod4Config<Config>
}
