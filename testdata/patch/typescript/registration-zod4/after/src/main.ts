import { McpServer } from '@modelcontextprotocol/server'
import { ToolCallback, zod4, zod4Config } from './mcp-compat'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { z } from 'zod'
import { addScoop } from './scoop'

const server = new McpServer({ name: 'dairy', version: '1.0.0' })
const Churn = z.object({ minutes: z.number().describe('How long') })

function add<Shape extends z.ZodRawShape>(name: string, shape: Shape, callback: ToolCallback<Shape>) {
	server.registerTool(name, { inputSchema: zod4(shape) }, callback)
}

add('salt', { grams: z.number() }, async ({ grams }) => ({ content: [{ type: 'text', text: grams.toFixed(1) }] }))
server.registerTool('churn', {
	description: 'Makes butter',
	inputSchema: zod4(Churn.shape)
}, async ({ minutes }) => ({ content: [{ type: 'text', text: `${minutes}` }] }))
server.registerTool('again', { inputSchema: zod4(Churn) }, async ({ minutes }) => ({ content: [{ type: 'text', text: `${minutes}` }] }))
const rest = server.registerTool('rest', { inputSchema: zod4({}) }, async () => ({ content: [{ type: 'text', text: 'rested' }] }))
rest.update({ paramsSchema: zod4({ hours: z.number() }) })
addScoop(server)

const weigh: { description: string; outputSchema?: z.ZodRawShape } = { description: 'Weighs it', outputSchema: { grams: z.number() } }
server.registerTool('weigh', zod4Config(weigh), async () => ({ content: [], structuredContent: { grams: 250 } }))

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server)
serveStdio(() => Object.assign(server.server, pristine))
