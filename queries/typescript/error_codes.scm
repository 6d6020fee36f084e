; Numbers, and the strings that show which protocol a file speaks.

(number) @number

(string_fragment) @string
