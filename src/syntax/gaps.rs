//! Tells a real syntax error from the few valid forms that the grammars reject.

use std::ops::Range;

use tree_sitter::Node;

use super::{Language, error_ranges};
use crate::edit::lines;

/// A rejected form is a few words long. A longer stretch may hide a use of the SDK, whatever caused it.
const LONGEST_GAP: usize = 120;

const TYPESCRIPT_GAPS: &[&str] = &[
    "import(",
    "export type *",
    "<in ",
    "<out ",
    ", in ",
    ", out ",
    " with {",
    "import defer",
    "abstract override",
    "using",
    "unique",
];

/// Where the file is broken, in source order.
pub(crate) fn syntax_errors(language: Language, root: Node<'_>, text: &str) -> Vec<Range<usize>> {
    let mut errors = error_ranges(root);
    errors.retain(|error| error.len() > LONGEST_GAP || !is_known_gap(language, error, text));
    errors
}

fn is_known_gap(language: Language, error: &Range<usize>, text: &str) -> bool {
    let start = lines::line_start(text, error.start);
    let code = text[start..lines::line_end(text, error.end)].trim_start();
    let has = |forms: &[&str]| forms.iter().any(|form| code.contains(form));
    match language {
        Language::TypeScript | Language::Tsx => {
            let line_before = &text[lines::line_start(text, start.saturating_sub(1))..start];
            let has_bare_ampersand = language == Language::Tsx && text[error.clone()].starts_with('&');
            has(TYPESCRIPT_GAPS) || line_before.contains("typeof import(") || has_bare_ampersand
        }
        Language::Python => {
            let declares = ["def ", "async def ", "class ", "type "].iter().any(|keyword| code.starts_with(keyword));
            let parameters = code.split_once('[').filter(|(name, _)| declares && !name.contains(['(', '=']));
            let has_type_default = parameters.is_some_and(|(_, rest)| rest.contains('='));
            has_type_default || code.starts_with("lazy ") || (code.contains(":=") && has(&["f\"", "f'"]))
        }
        // The grammar takes the first argument of these for a type, which it need not be.
        Language::Go => has(&["new(", "make("]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::parse;

    fn is_broken(language: Language, text: &str) -> bool {
        !syntax_errors(language, parse(language, text).unwrap().root_node(), text).is_empty()
    }

    #[test]
    fn a_small_error_is_still_an_error() {
        for (language, text) in [
            (Language::Python, "def tool(app:\n    app.tool(((\n"),
            (Language::Python, "x = = 2\ny = 1\n"),
            (Language::TypeScript, "const x = ;\nconst y = 1;\n"),
            (Language::Tsx, "function f( {\n}\nconst y = 1;\n"),
            (Language::Go, "package a\nvar x = = 2\n"),
        ] {
            assert!(is_broken(language, text), "{text}");
        }
    }

    #[test]
    fn valid_code_that_a_grammar_rejects_is_not() {
        for (language, text) in [
            (Language::TypeScript, "let a: import(\"a\").B[];\n"),
            (Language::TypeScript, "const a = await load<typeof import(\"a\")>(\n  \"a\",\n);\n"),
            (Language::TypeScript, "export type * from \"a\";\n"),
            (Language::TypeScript, "interface A<in T, out U> {}\n"),
            (Language::Tsx, "const a = <p>this & that</p>;\n"),
            (Language::Python, "def f[T = int](x: T) -> T:\n    return x\n"),
            (Language::Python, "print(f\"{a:=^10}\")\n"),
            (Language::Go, "package a\nvar x = new(42)\n"),
        ] {
            assert!(!is_broken(language, text), "{text}");
        }
    }
}
