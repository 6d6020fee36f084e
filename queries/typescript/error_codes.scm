; Numbers, and the imports and strings that show which protocol a file speaks.

(number) @number

(string_fragment) @string

(import_statement
  source: (string) @module) @import

(call_expression
  function: [(identifier) (import)] @_loader
  arguments: (arguments . (string) @module)
  (#any-of? @_loader "require" "import")) @import
