; Everything that binds a name, and every call and member access.
; What a name means is decided in src/lang/python, never by its spelling.

[(import_statement) (import_from_statement)] @import

[(function_definition) (class_definition) (lambda)] @definition

[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @comprehension

[(assignment) (named_expression) (for_statement) (for_in_clause) (as_pattern)] @binding

[(global_statement) (nonlocal_statement)] @declaration

(call) @call

(attribute) @attribute
