// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
const { AsyncLocalStorage } = require('node:async_hooks')
const {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  fromJsonSchema,
  inputRequired,
  isSpecType,
} = require('@modelcontextprotocol/server')

/** The protocol-level server, which McpServer wraps. */
function coreOf(server) {
  return 'registerTool' in server ? server.server : server
}

const CALLS = ['tools/call', 'prompts/get', 'resources/read']
const LISTS = ['tools/list', 'prompts/list', 'resources/list']
const LOOKUPS = ['resources/templates/list', 'completion/complete']

/** A 2026-07-28 client describes itself in each request, not in a handshake. */
function trackClient(server) {
  const core = coreOf(server)
  let sent = {}
  for (const method of [...CALLS, ...LISTS, ...LOOKUPS]) {
    core.use(method, (request, ctx, next) => {
      sent = { ...ctx.mcpReq.envelope }
      return next(request, ctx)
    })
  }
  const base = Object.getPrototypeOf(core)
  core.getClientVersion = function () {
    const info = sent[CLIENT_INFO_META_KEY]
    return base.getClientVersion.call(this) ?? info
  }
  core.getClientCapabilities = function () {
    const own = sent[CLIENT_CAPABILITIES_META_KEY]
    const all = base.getClientCapabilities.call(this) ?? own
    // An empty `elicitation` stands for forms.
    const isBare = JSON.stringify(all?.elicitation) === '{}'
    return isBare ? { ...all, elicitation: { form: {} } } : all
  }
  return server
}

/**
 * Runs `oninitialized` before the first request of a 2026-07-28 client. Over
 * HTTP, every request is a first one.
 */
function runInitializedHook(server) {
  const core = coreOf(server)
  let ready
  for (const method of [...CALLS, ...LISTS, ...LOOKUPS]) {
    core.use(method, async (request, ctx, next) => {
      if (ctx.mcpReq.envelope && (!ready || ctx.http)) {
        ready = Promise.resolve()
          .then(() => core.oninitialized?.())
          .catch((error) => core.onerror?.(error))
      }
      await ready
      return next(request, ctx)
    })
  }
  return server
}

const askers = new AsyncLocalStorage()

/** Lets the server's own ways of asking reach `withAsker`. */
function routeQuestions(core) {
  const methods = {
    elicitInput: 'elicitation/create',
    createMessage: 'sampling/createMessage',
    listRoots: 'roots/list',
    request: undefined,
  }
  for (const name of Object.keys(methods)) {
    const method = methods[name]
    const apply = (old, self, args) => {
      const send = askers.getStore()
      if (!send) return Reflect.apply(old, self, args)
      const question = method ? { method, params: args[0] } : args[0]
      return send(question)
    }
    const old = Reflect.get(core, name)
    Reflect.set(core, name, new Proxy(old, { apply }))
  }
}

/** Runs a handler whose questions go to `ask`, and are checked as ever. */
function withAsker(ctx, ask, handler) {
  const send = async (question) => {
    if (!canAnswer(ctx, question)) {
      throw new Error(`Client does not support ${question.method}`)
    }
    const answer = await ask(question)
    if (await fits(question, answer)) return answer
    throw new Error(`The answer to ${question.method} does not fit it`)
  }
  const mcpReq = { ...ctx.mcpReq, send }
  return askers.run(send, handler, { ...ctx, mcpReq })
}

function canAnswer(ctx, question) {
  const sent = { ...ctx.mcpReq.envelope }
  const all = sent['io.modelcontextprotocol/clientCapabilities']
  const declared = all[question.method.replace(/\/.*/, '')]
  if (!declared || question.method === 'roots/list') return Boolean(declared)
  if (question.method === 'sampling/createMessage') {
    return !question.params.tools || 'tools' in declared
  }
  if (question.params.mode === 'url') return 'url' in declared
  return 'form' in declared || !('url' in declared)
}

async function fits(question, answer) {
  const { method, params } = question
  if (method === 'roots/list') return isSpecType.ListRootsResult(answer)
  if (method === 'sampling/createMessage') {
    return isSpecType.CreateMessageResultWithTools(answer)
  }
  if (!isSpecType.ElicitResult(answer)) return false
  const isFilled = answer.action === 'accept' && answer.content
  if (!isFilled || params.mode === 'url') return true
  const form = fromJsonSchema(params.requestedSchema)
  const { issues } = await form['~standard'].validate(answer.content)
  return !issues
}

/**
 * A 2026-07-28 client gets a question as the reply, and repeats its request
 * with the answer. The handler then starts again, so it must ask only once,
 * and before it has any effect.
 */
function askByRetry(server) {
  const core = coreOf(server)
  routeQuestions(core)
  for (const method of CALLS) {
    core.use(method, (request, ctx, next) => {
      if (!ctx.mcpReq.envelope) return next(request, ctx)
      const { answer } = ctx.mcpReq.inputResponses ?? {}
      return new Promise((reply, fail) => {
        const ask = (question) =>
          new Promise((resume) => {
            if (answer) resume(answer)
            else reply(inputRequired({ inputRequests: { answer: question } }))
          })
        withAsker(ctx, ask, (own) => next(request, own)).then(reply, fail)
      })
    })
  }
  return server
}

module.exports = { trackClient, runInitializedHook, askByRetry }
