// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
const { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } = require('@modelcontextprotocol/node')
const { createMcpHandler } = require('@modelcontextprotocol/server')
const { serveStdio } = require('@modelcontextprotocol/server/stdio')

/** Whether a message names its revision, as requests do from 2026-07-28 on. */
function namesRevision(message) {
    const { params } = message ?? {}
    return 'io.modelcontextprotocol/protocolVersion' in Object(params?._meta)
}

/** Whether a request is of 2026-07-28 or later, and so has no session. */
function isModernRequest(request, body) {
    const name = 'mcp-protocol-version'
    const headers = request.headers
    const sent = headers instanceof Headers ? headers.get(name) : headers[name]
    const { method } = body ?? {}
    const isNew = (sent ?? '') >= '2026-07-28' && method !== 'initialize'
    return request.method === 'POST' && (isNew || namesRevision(body))
}

/** The protocol-level server, which McpServer wraps. */
function coreOf(server) {
    return 'registerTool' in server ? server.server : server
}

/**
 * Connects a server, and returns a function that frees it for the SDK's 2026-07-28 entry points.
 * The close handlers of both still run once, when the transport closes.
 */
async function attach(server, transport) {
    const ignore = () => undefined
    const { onclose = ignore } = transport
    let closing = onclose
    const own = (transport.onclose = () => {
        closing()
    })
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

const modernSettings = new WeakMap()

/** Connects a server, and gives a handler with which it can answer one 2026-07-28 request instead. */
function modernHandler(server, transport) {
    const observe = transport.onmessage
    const attached = attach(server, transport)
    const serve = async (request, extra = {}) => {
        const settings = modernSettings.get(transport)
        const options = { ...settings?.options, legacy: 'reject' }
        const detach = await attached
        detach()
        let response = settings?.refuse(request)
        if (!response) {
            const { parsedBody, ...about } = extra
            if (parsedBody) observe?.(parsedBody, { ...about, request })
            const handler = createMcpHandler(() => server, options)
            response = await handler.fetch(request, extra)
        }
        // No session follows, so the transport closes with the reply. What the
        // server sends after that is dropped; with no connection it would throw.
        const core = coreOf(server)
        const done = () => Promise.resolve()
        const finish = async () => {
            await transport.close()
            await core.connect({ start: done, send: done, close: done })
        }
        if (core.transport) core.onclose = () => void finish().catch(done)
        else await finish()
        return response
    }
    return [attached, serve]
}

/** Like `new Kind(options)`, with the options in force for new clients too. */
function createTransport(Kind, options = {}) {
    const checks = options
    const { allowedHosts = [], allowedOrigins = [] } = checks
    const { enableJsonResponse, maxRequestBodySize } = options
    const forbid = (message) => {
        const body = { jsonrpc: '2.0', error: { code: -32000, message }, id: null }
        const headers = { 'Content-Type': 'application/json' }
        return new Response(JSON.stringify(body), { status: 403, headers })
    }
    const refuse = ({ headers }) => {
        if (!checks.enableDnsRebindingProtection) return undefined
        const host = headers.get('host') ?? ''
        const origin = headers.get('origin')
        if (allowedHosts.length > 0 && !allowedHosts.includes(host)) {
            return forbid(`Invalid Host header: ${host}`)
        }
        if (!origin || allowedOrigins.length === 0) return undefined
        if (allowedOrigins.includes(origin)) return undefined
        return forbid(`Invalid Origin header: ${origin}`)
    }
    const transport = new Kind(options)
    modernSettings.set(transport, {
        options: {
            // The empty logger spares a warning about this mode on every request.
            ...(enableJsonResponse && { responseMode: 'json', logger: {} }),
            ...(enableJsonResponse === false && { responseMode: 'sse' }),
            ...(maxRequestBodySize && { maxRequestBodySize }),
        },
        refuse,
        hasSession: options.sessionIdGenerator !== undefined,
        another: () => createTransport(Kind, options),
    })
    return transport
}

/** Like `server.connect(transport)`, and serves 2026-07-28 clients too. */
async function connectStdio(server, transport) {
    const core = 'registerTool' in server ? server.server : server
    const base = Object.getPrototypeOf(core)
    const idle = Object.assign({}, core)
    // A method that was replaced on the instance would not act on a copy.
    for (const key in idle) if (key in base) Reflect.deleteProperty(idle, key)
    await server.connect(transport)
    const { onmessage: serveOld, onclose: disconnect } = transport
    const start = () => Promise.resolve()
    transport.onmessage = (message, extra) => {
        const isRequest = 'id' in message && 'method' in message
        if (!isRequest) return serveOld?.(message, extra)
        const meta = message.params?._meta ?? {}
        let target = transport
        if (message.method === 'server/discover') {
            // A copy answers, since the client may yet fall back to `initialize`.
            const copy = Object.setPrototypeOf({ ...idle }, base)
            target = { start, close: start, send: transport.send.bind(transport) }
            serveStdio(() => copy, { transport: target })
        } else if ('io.modelcontextprotocol/protocolVersion' in meta) {
            disconnect?.()
            transport.start = start
            serveStdio(() => server, { transport })
        } else transport.onmessage = serveOld
        target.onmessage?.(message, extra)
    }
}

/**
 * Like `server.connect(transport)`, and serves 2026-07-28 clients too. Theirs
 * is answered by the same `transport.handleRequest` call, so every check
 * before that call covers them. Give it a new server each time.
 */
async function connectHttp(server, transport) {
    if (!(transport instanceof NodeStreamableHTTPServerTransport)) {
        return server.connect(transport)
    }
    const [connected, serveNew] = modernHandler(server, transport)
    const serveOld = transport.handleRequest.bind(transport)
    const options = modernSettings.get(transport)?.options
    let isOpen = false
    transport.handleRequest = async (req, res, parsedBody) => {
        if (isOpen) return serveOld(req, res, parsedBody)
        isOpen = true
        const message = req
        let body = parsedBody
        if (body === undefined && req.headers['mcp-method']) {
            try {
                body = await (await toWebRequest(message, undefined, options)).json()
            } catch (error) {
                const isTooLarge = error.status === 413
                body = null
                if (isTooLarge) {
                    res.writeHead(413, { connection: 'close' }).end()
                    return transport.close()
                }
            }
        }
        if (!isModernRequest(req, body)) return serveOld(req, res, body)
        const serve = toNodeHandler({
            fetch: async (request, extra) => {
                const response = await serveNew(request, extra)
                // A stream's headers leave at once, so that no proxy gives up on it.
                setImmediate(() => {
                    if (!res.writableEnded) res.flushHeaders()
                })
                return response
            },
        })
        return serve(message, res, body)
    }
    await connected
}

module.exports = { isModernRequest, createTransport, connectStdio, connectHttp }
