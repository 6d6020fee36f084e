; Numbers, and the imports and strings that show which protocol a file speaks.

(int_literal) @number

(interpreted_string_literal_content) @string

(import_spec
  path: (_) @module) @import
