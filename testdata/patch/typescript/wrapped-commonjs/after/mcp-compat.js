// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
const { McpServer } = require('@modelcontextprotocol/server')
const { z } = require('zod')
const { zodToJsonSchema } = require('zod-to-json-schema')

// Each schema is converted once, however many servers are built with it.
const zod3Schemas = new WeakMap()

/** Gives the SDK a zod 3 schema or shape, as clients knew it from SDK 1.x. */
function zod3(given) {
  const source = given
  if (!source || source.adapted === true) return source
  if (zod3Schemas.has(source)) return zod3Schemas.get(source)
  const isSchema = 'safeParseAsync' in source
  const whole = isSchema ? source : z.object(source)
  const schema = whole
  const toJson = (pipeStrategy) => {
    const fields = isSchema ? 'shape' in source : Object.keys(source).length
    const options = { strictUnions: true, pipeStrategy }
    let json = fields ? undefined : { type: 'object', properties: {} }
    return () => (json ??= zodToJsonSchema(schema, options))
  }
  const validate = async (value) => {
    const parsed = await schema.safeParseAsync(value)
    if (parsed.success) return { value: parsed.data }
    return { issues: parsed.error.issues }
  }
  const jsonSchema = { input: toJson('input'), output: toJson('output') }
  const standard = { version: 1, vendor: 'zod3', validate, jsonSchema }
  const added = { adapted: { value: true }, '~standard': { value: standard } }
  const adapted = Object.create(schema, added)
  zod3Schemas.set(source, adapted)
  return adapted
}

/** Applies `zod3` to each schema in the configuration of a tool or a prompt. */
function zod3Config(config) {
  const given = config
  return {
    ...config,
    inputSchema: zod3(given.inputSchema),
    outputSchema: zod3(given.outputSchema),
    argsSchema: zod3(given.argsSchema),
  }
}

/** Adds the names of SDK 1.x to a handler's context, for code that still reads them. */
function flatContext(context) {
  const current = context
  if (!current?.mcpReq) return context
  const { mcpReq, http } = current
  const headers = {}
  http?.req?.headers.forEach((value, name) => (headers[name] = value))
  return {
    signal: mcpReq.signal,
    requestId: mcpReq.id,
    _meta: mcpReq._meta,
    sendNotification: mcpReq.notify,
    sendRequest: mcpReq.send,
    authInfo: http?.authInfo,
    requestInfo: http?.req && { headers, url: new URL(http.req.url) },
    closeSSEStream: http?.closeSSE,
    closeStandaloneSSEStream: http?.closeStandaloneSSE,
    ...current,
  }
}

/** Gives a handler its context, which is the last argument, with the names of SDK 1.x. */
function withFlatContext(handler) {
  const call = handler
  return (...args) => call(...args.slice(0, -1), flatContext(args[args.length - 1]))
}

/**
 * An `McpServer` with the registration methods of SDK 1.x, for code that wraps them or decides
 * their arguments at run time. Once all code calls the `register…` methods directly, it can go.
 */
class VariadicMcpServer extends McpServer {
  tool(name, ...rest) {
    const callback = rest.pop()
    const description = typeof rest[0] === 'string' ? rest.shift() : undefined
    const fields = Object.values(rest[0] ?? {})
    const isShape = fields.length === 0 || fields.some((field) => 'safeParse' in Object(field))
    const inputSchema = isShape ? rest.shift() : undefined
    return addEntry(this, 'registerTool', name, { description, inputSchema, annotations: rest[0] }, callback)
  }

  prompt(name, ...rest) {
    const callback = rest.pop()
    const description = typeof rest[0] === 'string' ? rest.shift() : undefined
    return addEntry(this, 'registerPrompt', name, { description, argsSchema: rest[0] }, callback)
  }

  resource(name, uri, ...rest) {
    const callback = withFlatContext(rest.pop())
    return super.registerResource(name, uri, rest[0] ?? {}, callback)
  }

  registerTool(name, config, callback) {
    return addEntry(this, 'registerTool', name, config, callback)
  }

  registerPrompt(name, config, callback) {
    return addEntry(this, 'registerPrompt', name, config, callback)
  }
}

/** Goes straight to the SDK, so that a wrapper around both the old and the new method sees a call once. */
function addEntry(
  server,
  method,
  name,
  config,
  callback,
) {
  const register = Reflect.get(McpServer.prototype, method)
  return register.call(server, name, zod3Config(config), withFlatContext(callback))
}

/**
 * The arguments that set a handler for the method which a zod schema of the whole message names.
 * As in SDK 1.x, the schema parses the message, and the handler receives the result.
 */
function keyedBy(
  schema,
  handler,
) {
  const method = schema.shape.method.value
  const params = { '~standard': { version: 1, vendor: 'none', validate: (value) => ({ value }) } }
  const handle = (params, context) =>
    handler(schema.parse({ method, params }), context)
  return [method, { params }, handle]
}

module.exports = { VariadicMcpServer, keyedBy }
