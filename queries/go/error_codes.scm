; Numbers, and the strings that show which protocol a file speaks.

(int_literal) @number

(interpreted_string_literal_content) @string
