import { McpServer } from '@modelcontextprotocol/server'
import * as mini from 'zod/mini'
import { zod4 } from './mcp-compat'

export const addScoop = (server: McpServer) =>
	server.registerTool('scoop', { inputSchema: zod4({ size: mini.number() }) }, ({ size }) => ({
		content: [{ type: 'text', text: size.toFixed() }]
	}))
