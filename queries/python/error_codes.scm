; Numbers, and the imports and strings that show which protocol a file speaks.

(integer) @number

(string_content) @string

(import_from_statement
  module_name: (_) @module) @import

(import_statement
  name: (_) @module) @import
