; Shapes that need no resolving. src/patch/facts/patterns.rs explains the settings above each pattern.

; The handshake's method, which a guard or a list may single out.
;; needs = ['"initialize"', "MethodInitialize"]
;; shape = "initialize"
;; example = 'var public = []string{"initialize", "ping"}'
([(interpreted_string_literal) (selector_expression)] @site
  (#match? @site "^(\"initialize\"|\\w+\\.MethodInitialize)$"))

; A list of the protocol's headers, such as those that a proxy passes on.
;; needs = ["Mcp-Session-I", "MCP-Session-I", "mcp-session-id"]
;; shape = "session-header-in-list"
;; example = 'var forwarded = []string{"Mcp-Session-Id", "Mcp-Protocol-Version"}'
(literal_element (interpreted_string_literal) @site
  (#match? @site "(?i)^\"mcp-session-id\"$"))
