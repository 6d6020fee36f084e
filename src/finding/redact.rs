//! Keeps secrets and terminal escapes out of text that came from a server or a file.

use std::sync::LazyLock;

use regex::Regex;

/// What stands in place of a secret.
pub(crate) const MASK: &str = "[redacted]";

/// Shorter values, such as `1` or `true`, occur in ordinary text.
const SHORTEST_SECRET: usize = 5;

/// Secrets that only the server or the file knows are found by shape. In each alternative the
/// one group is the part to mask. Classes are ASCII, since Unicode ones are slow to compile.
static SECRET_SHAPES: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r"://([^/ \t\n@]+)@",
        r"|(?i-u:\b(?:bearer|basic) +)([A-Za-z0-9._~+/=-]*[0-9=][A-Za-z0-9._~+/=-]{5,}|[A-Za-z0-9._~+/=-]{20,})",
        r#"|(?i-u:(?:token|secret|password|passwd|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)\\?["']?)"#,
        r#"(?: *[:=] *\\?["']([^ \t\n"'\\]{5,})|=([A-Za-z0-9_~+/%-][A-Za-z0-9._~+/%=-]{5,})|: +([A-Za-z_-]*[0-9][A-Za-z0-9._~+/=-]{6,}))"#,
        r"|(?-u:\b)((?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|AIza)[A-Za-z0-9_-]{16,})",
        r"|(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{4,}\.[A-Za-z0-9_-]*)",
    ))
    .ok()
});

/// Masks the secrets that the user gave us, and anything shaped like one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Redactor {
    /// Longest first, so that one containing another is masked whole.
    known: Vec<String>,
}

impl Redactor {
    pub(crate) fn add(&mut self, secret: &str) {
        if secret.len() < SHORTEST_SECRET {
            return;
        }
        let quoted = serde_json::Value::from(secret).to_string();
        let in_json = quoted[1..quoted.len() - 1].to_owned();
        let in_url = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        self.known.extend([secret.to_owned(), in_json, in_url]);
        self.known.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        self.known.dedup();
    }

    /// `text` without secrets or control characters. Shorten afterwards, never before.
    pub(crate) fn scrub(&self, text: &str) -> String {
        printable(&self.mask(text))
    }

    /// `text` without secrets, and otherwise as it was.
    pub(crate) fn mask(&self, text: &str) -> String {
        let text = self.known.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK));
        let Some(shapes) = &*SECRET_SHAPES else { return text };
        let mut masked = String::with_capacity(text.len());
        let mut copied = 0;
        for secret in shapes.captures_iter(&text).filter_map(|found| found.iter().skip(1).flatten().next()) {
            masked.push_str(&text[copied..secret.start()]);
            masked.push_str(MASK);
            copied = secret.end();
        }
        masked + &text[copied..]
    }
}

/// `text` with control and direction characters spelt out, so that it cannot drive a terminal.
/// Line feeds and tabs stay.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (character.is_control() && !matches!(character, '\n' | '\t')) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// At most `limit` characters of `text`, ending in an ellipsis when some were dropped.
pub(crate) fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_secret_is_masked_in_each_spelling() {
        let mut redactor = Redactor::default();
        redactor.add("p\"w d/1");
        assert_eq!(redactor.scrub(r#"p"w d/1, p\"w d/1, p%22w+d%2F1"#), "[redacted], [redacted], [redacted]");
    }

    #[test]
    fn unknown_secrets_are_masked_by_shape() {
        for (text, masked) in [
            ("postgres://ann:hunter2@db/x", "postgres://[redacted]@db/x"),
            ("Authorization: Bearer abc123def456", "Authorization: Bearer [redacted]"),
            (r#"{"api_key": "swordfish"}"#, r#"{"api_key": "[redacted]"}"#),
            ("DB_PASSWORD=swordfish next", "DB_PASSWORD=[redacted] next"),
            ("using ghp_0123456789abcdefghij.", "using [redacted]."),
        ] {
            assert_eq!(Redactor::default().scrub(text), masked);
        }
    }

    #[test]
    fn ordinary_text_stays() {
        for text in [
            "Send a bearer token with --token.",
            "token = read_token()",
            "progressToken: string",
            "task-augmented-requests-only",
        ] {
            assert_eq!(Redactor::default().scrub(text), text);
        }
    }

    #[test]
    fn escapes_cannot_reach_a_terminal() {
        assert_eq!(printable("a\u{1b}[2J\r\u{202e}é\n"), "a\\u{1b}[2J\\r\\u{202e}é\n");
    }
}
