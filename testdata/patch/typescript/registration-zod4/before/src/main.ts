import { McpServer, ToolCallback } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { z } from 'zod'
import { addScoop } from './scoop'

const server = new McpServer({ name: 'dairy', version: '1.0.0' })
const Churn = z.object({ minutes: z.number().describe('How long') })

function add<Shape extends z.ZodRawShape>(name: string, shape: Shape, callback: ToolCallback<Shape>) {
	server.tool(name, shape, callback)
}

add('salt', { grams: z.number() }, async ({ grams }) => ({ content: [{ type: 'text', text: grams.toFixed(1) }] }))
server.tool('churn', 'Makes butter', Churn.shape, async ({ minutes }) => ({ content: [{ type: 'text', text: `${minutes}` }] }))
server.registerTool('again', { inputSchema: Churn }, async ({ minutes }) => ({ content: [{ type: 'text', text: `${minutes}` }] }))
const rest = server.registerTool('rest', { inputSchema: {} }, async () => ({ content: [{ type: 'text', text: 'rested' }] }))
rest.update({ paramsSchema: { hours: z.number() } })
addScoop(server)

const weigh: { description: string; outputSchema?: z.ZodRawShape } = { description: 'Weighs it', outputSchema: { grams: z.number() } }
server.registerTool('weigh', weigh, async () => ({ content: [], structuredContent: { grams: 250 } }))

server.connect(new StdioServerTransport())
