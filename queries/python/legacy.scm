; Shapes that need no resolving. src/patch/facts/patterns.rs explains the settings above each.

;; needs = ["allow_headers"]
;; shape = "allowed-headers"
;; example = 'app.add_middleware(CORSMiddleware, allow_headers=["Mcp-Session-Id"])'
(keyword_argument
  name: (identifier) @name (#eq? @name "allow_headers")
  value: (_) @site)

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
