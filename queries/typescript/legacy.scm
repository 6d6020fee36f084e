; Shapes that need no resolving. README.md says how to add one.

;; needs = ["allowedHeaders", "allowHeaders"]
;; shape = "cors-option"
;; example = "cors({ allowedHeaders: ['Content-Type'] })"
; The option of `cors` and Fastify, and that of Hono and Koa.
((pair key: (property_identifier) @key value: (_) @site) (#any-of? @key "allowedHeaders" "allowHeaders"))
((shorthand_property_identifier) @site (#any-of? @site "allowedHeaders" "allowHeaders"))

;; needs = ["-Allow-Headers", "-allow-headers"]
;; shape = "cors-header"
;; example = "res.setHeader('Access-Control-Allow-Headers', 'Content-Type')"
((string (string_fragment) @name) @site (#match? @name "^(?i)access-control-allow-headers$"))

;; needs = ["mcp-session-id", "Mcp-Session-Id", "MCP-Session-Id", "MCP-Session-ID"]
;; shape = "session-header"
;; example = "const id = req.headers['mcp-session-id']"
; The request header that 2026-07-28 retired.
((string (string_fragment) @name) @site (#match? @name "^(?i)mcp-session-id$"))

;; needs = ["extends McpAgent"]
;; shape = "mcp-agent"
;; example = "class Notes extends McpAgent<Env> {}"
(extends_clause value: (identifier) @site (#eq? @site "McpAgent"))

;; needs = ["MCP error -"]
;; rule = "sdk-api-changed"
;; effect = "warn"
;; message = "Error messages no longer start with `MCP error <code>: `. Compare `error.code`."
;; example = "expect(error.message).toContain('MCP error -32602')"
; What is given to `new Error` plays a peer, and may keep the old wording.
([(call_expression arguments: (arguments [(string) (template_string) (regex)] @site))
  (binary_expression [(string) (template_string)] @site)
  (variable_declarator value: [(string) (template_string) (regex)] @site)
  (pair value: [(string) (template_string)] @site)]
  (#match? @site "MCP error -([^ ]*:|[^ ]*$)"))

;; needs = ["\"initialize\"", "'initialize'"]
;; shape = "method-list"
;; example = "const open = ['initialize', 'tools/list']"
((array (string (string_fragment) @method)) @site (#eq? @method "initialize") (#match? @site "[\"'](ping|[a-z]+/[a-z]+)[\"']"))

;; needs = ["zod-to-json-schema", "zod/v3", "._def", ".errors", "Zod", "_error", "errorMap", "z.record(", "z.date(", "z.function(", ".deepPartial(", ".ip("]
;; shape = "zod-3-only"
;; example = "const labels = z.record(z.string())"
; What zod 4 lacks, ignores or cannot turn into JSON Schema. With any of it, `--native` keeps zod 3.
((string_fragment) @site (#any-of? @site "zod-to-json-schema" "zod/v3"))
(member_expression property: (property_identifier) @site (#any-of? @site "_def" "errors" "deepPartial"))
(call_expression function: (member_expression property: (property_identifier) @site) (#any-of? @site "ip" "date" "function"))
([(identifier) (type_identifier)] @site (#any-of? @site "AnyZodObject" "ZodEffects" "ZodTypeDef" "ZodFirstPartyTypeKind"))
(pair key: (property_identifier) @site (#any-of? @site "required_error" "invalid_type_error" "errorMap"))
(call_expression function: (member_expression property: (property_identifier) @site) arguments: (arguments . (_) .) (#eq? @site "record"))

;; needs = ["McpModule", "McpAuthModule"]
;; shape = "nest-module"
;; example = "const imports = [McpModule.forRoot(options)]"
((member_expression object: (identifier) @site property: (property_identifier) @method)
  (#any-of? @site "McpModule" "McpAuthModule")
  (#any-of? @method "forRoot" "forRootAsync" "forFeature"))

;; needs = ["mcp-use/server"]
;; shape = "mcp-use-server"
;; example = "import { MCPServer } from 'mcp-use/server'"
((string_fragment) @site (#eq? @site "mcp-use/server"))

;; needs = ["elicit", "sendRequest", "UrlElicitationRequiredError"]
;; shape = "xmcp-question"
;; example = "await extra.elicit(form)"
([(identifier) (property_identifier)] @site (#any-of? @site "elicit" "sendRequest" "UrlElicitationRequiredError"))

;; needs = ["xmcp", "XmcpConfig"]
;; shape = "xmcp-optional"
;; example = "import { jwtAuthMiddleware } from 'xmcp'"
; What needs a peer that is now optional, and the parts whose move has not been tried.
((import_specifier name: (identifier) @site) (#any-of? @site "jwtAuthMiddleware" "createHTTPClient" "createSTDIOClient"))
((pair key: (property_identifier) @site) (#eq? @site "experimental"))
((import_statement source: (string (string_fragment) @site)) (#match? @site "^(xmcp/(plugins|cloudflare)|@xmcp/)"))

;; needs = ["new MCPServer"]
;; shape = "mastra-options"
;; example = "new MCPServer({ name, version, tools })"
((new_expression constructor: (identifier) @class arguments: (arguments . (_) @site)) (#eq? @class "MCPServer"))

;; needs = ["MCPServer", "elicitation", "startHTTP", "startSSE", "startHonoSSE", ".notify", ".sessionId"]
;; shape = "mastra-session"
;; example = "await context.mcp.elicitation.sendRequest(form)"
((property_identifier) @site
  (#any-of? @site "elicitation" "onsessioninitialized" "startSSE" "startHonoSSE" "notifyUpdated" "notifyListChanged" "getServer"))
((member_expression object: (_) @owner property: (property_identifier) @site) (#eq? @site "sessionId") (#match? @owner "extra$"))
(extends_clause value: (identifier) @site (#eq? @site "MCPServer"))
