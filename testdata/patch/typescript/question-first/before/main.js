const { McpServer } = require('@modelcontextprotocol/sdk/server/mcp.js')
const { StdioServerTransport } = require('@modelcontextprotocol/sdk/server/stdio.js')
const { z } = require('zod')

const server = new McpServer({ name: 'dock', version: '1.0.0' })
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

server.connect(new StdioServerTransport())
