const { McpServer } = require('@modelcontextprotocol/server')
const { StdioServerTransport } = require('@modelcontextprotocol/server/stdio')
const { z } = require('zod')
const { askByRetry, connectStdio, runInitializedHook, trackClient } = require('./mcp-compat.js')

const server = new McpServer({ name: 'dock', version: '1.0.0' })
trackClient(server)
runInitializedHook(server)
askByRetry(server)
let greetings = 0

server.server.oninitialized = async () => {
  await new Promise((resolve) => setImmediate(resolve))
  greetings += 1
}

server.registerTool('ship', { inputSchema: { name: z.string() } }, async ({ name }) => {
  const answer = await server.server.elicitInput({
    message: `Ship ${name}?`,
    requestedSchema: { type: 'object', properties: { stage: { type: 'string' } } },
  })
  return { content: [{ type: 'text', text: `${answer.action} ${greetings}` }] }
})

connectStdio(server, new StdioServerTransport())
