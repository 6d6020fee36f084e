const { randomUUID } = require('node:crypto')
const { McpServer, isInitializeRequest } = require('@modelcontextprotocol/server')
const { StdioServerTransport } = require('@modelcontextprotocol/server/stdio')
const { NodeStreamableHTTPServerTransport } = require('@modelcontextprotocol/node')
const cors = require('cors')
const express = require('express')
const { connectHttp, connectStdio, createTransport, isModernRequest } = require('./mcp-compat.js')

class Timetable {
    constructor() {
        this.server = new McpServer({ name: 'ferry-times', version: '1.0.0' })
        this.server.registerTool('next', {}, () => ({ content: [{ type: 'text', text: '09:15' }] }))
    }

    async connect(transport) {
        await (transport instanceof StdioServerTransport
            ? connectStdio(this.server, transport)
            : connectHttp(this.server, transport))
    }
}

function listen(port) {
    const transports = {}
    const app = express()
    app.use(cors({ allowedHeaders: ['Content-Type', 'Mcp-Session-Id', 'MCP-Protocol-Version', 'Mcp-Method', 'Mcp-Name'] }), express.json())
    app.post('/mcp', async (req, res) => {
        const sessionId = req.headers['mcp-session-id']
        let transport
        if (sessionId && transports[sessionId]) {
            transport = transports[sessionId]
        } else if ((!sessionId && isInitializeRequest(req.body)) || isModernRequest(req, req.body)) {
            transport = createTransport(NodeStreamableHTTPServerTransport, {
                sessionIdGenerator: randomUUID,
                onsessioninitialized: (id) => (transports[id] = transport),
                enableDnsRebindingProtection: true,
                allowedHosts: [`127.0.0.1:${port}`]
            })
            await new Timetable().connect(transport)
        } else {
            return res.sendStatus(400)
        }
        await transport.handleRequest(req, res, req.body)
    })
    app.listen(port, '127.0.0.1')
}

if (process.env.PORT) listen(process.env.PORT)
else new Timetable().connect(new StdioServerTransport())
