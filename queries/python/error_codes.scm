; Numbers, and the strings that show which protocol a file speaks.

(integer) @number

(string_content) @string
