const { McpServer } = require('@modelcontextprotocol/server')
const { z } = require('zod')
const { serveStdio } = require('@modelcontextprotocol/server/stdio')
const { askByRetry, runInitializedHook, trackClient } = require('./mcp-compat.js')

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

// A client that falls back from 2026-07-28 needs the server as it was.
const pristine = Object.assign({}, server.server)
serveStdio(() => Object.assign(server.server, pristine))
