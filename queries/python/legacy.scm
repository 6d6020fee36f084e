; Shapes that need no resolving. src/patch/facts/patterns.rs explains the settings above each.

;; needs = ["allow_headers"]
;; shape = "allowed-headers"
;; example = 'app.add_middleware(CORSMiddleware, allow_headers=["Mcp-Session-Id"])'
(keyword_argument
  name: (identifier) @name (#eq? @name "allow_headers")
  value: (_) @site)

;; needs = ["Allow-Headers", "allow-headers"]
;; shape = "allowed-headers"
;; example = 'headers = {"Access-Control-Allow-Headers": "Mcp-Session-Id"}'
([(pair key: (string (string_content) @name) value: (_) @site)
  (assignment left: (subscript subscript: (string (string_content) @name)) right: (_) @site)]
 (#match? @name "(?i)^access-control-allow-headers$"))

;; needs = ["initialize\"", "initialize'"]
;; shape = "method-list"
;; example = 'PUBLIC = {"initialize", "ping"}'
([(list (string (string_content) @item)) (set (string (string_content) @item)) (tuple (string (string_content) @item))] @site
 (#eq? @item "initialize"))

;; needs = ["session-id", "Session-Id", "Session-ID"]
;; shape = "header-list"
;; example = 'FORWARDED = ["accept", "mcp-session-id"]'
([(list (string (string_content) @item)) (set (string (string_content) @item)) (tuple (string (string_content) @item))] @site
 (#match? @item "(?i)^mcp-session-id$"))

;; needs = ["stateless_http"]
;; shape = "stateless"
;; example = 'FastMCP("tides", stateless_http=True)'
(keyword_argument name: (identifier) @name (#eq? @name "stateless_http") value: (true)) @site

;; needs = ["session-id", "Session-Id", "Session-ID"]
;; shape = "session-header"
;; example = 'request.headers.get("mcp-session-id")'
(call
  function: (attribute attribute: (identifier) @method (#eq? @method "get"))
  arguments: (argument_list . (string (string_content) @header (#match? @header "(?i)^mcp-session-id$")))) @site

;; needs = ["sys.modules"]
;; shape = "stubbed-module"
;; example = 'sys.modules["mcp.server.fastmcp"] = Mock()'
((string_content) @site (#eq? @site "mcp.server.fastmcp"))
