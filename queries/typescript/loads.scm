; The ways in which a file names another module. The capture says which way it is.

(import_statement source: (string) @import)

(import_require_clause source: (string) @import)

(export_statement source: (string) @export)

; require("m"), import("m"), vi.mock("m", …) and any other call that takes the name first.
(arguments . [(string) (template_string)] @argument)
