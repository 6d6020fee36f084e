import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import * as mini from 'zod/mini'

export const addScoop = (server: McpServer) =>
	server.registerTool('scoop', { inputSchema: { size: mini.number() } }, ({ size }) => ({
		content: [{ type: 'text', text: size.toFixed() }]
	}))
