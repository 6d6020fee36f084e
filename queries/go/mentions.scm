; Each place that can name something from another package. `@name` is what it is looked up by.

(selector_expression field: (field_identifier) @name) @mention

(qualified_type name: (type_identifier) @name) @mention

(keyed_element key: (literal_element (identifier) @name)) @mention
