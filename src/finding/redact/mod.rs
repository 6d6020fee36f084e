//! Keeps secrets and terminal escapes out of text that came from a server or a file.

mod named;
mod shapes;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use named::is_secret_field;

/// What stands in place of a secret.
pub(crate) const MASK: &str = "[redacted]";

/// Shorter values, such as `1` or `true`, occur in ordinary text.
const SHORTEST_SECRET: usize = 5;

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
        masked_part(&text, 0..text.len(), &secrets_in(&text, Prose::Any))
    }
}

/// What is known of a text, which decides how readily a value is taken for a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Prose {
    /// It may be a server's answer, in which masking too much would hide a difference.
    Any,
    Source,
}

/// Lines of source code, or a diff of them, without secrets. Every line stays a line.
pub(crate) fn mask_source(text: &str) -> String {
    masked_part(text, 0..text.len(), &secrets_in(text, Prose::Source))
}

/// The `shown` bytes of a source line, fit to print, and where the `marked` bytes are in the result.
/// Secrets are sought in the line around them too, since the name that gives one away may not be shown.
pub(crate) fn excerpt(line: &str, shown: Range<usize>, marked: Range<usize>) -> (String, (usize, usize)) {
    const CONTEXT: usize = 4096;

    let start = line.floor_char_boundary(shown.start.saturating_sub(CONTEXT));
    let context = &line[start..line.floor_char_boundary(shown.end + CONTEXT)];
    let secrets = secrets_in(context, Prose::Source);
    let up_to = |end: usize| printable(&masked_part(context, shown.start - start..end - start, &secrets));
    (up_to(shown.end), (up_to(marked.start).len(), up_to(marked.end).len()))
}

/// Where the secrets in `text` are, in order, with those that touch joined.
fn secrets_in(text: &str, prose: Prose) -> Vec<Range<usize>> {
    let mut found = shapes::secrets_in(text, prose);
    found.extend(named::secrets_in(text, prose));
    found.sort_by_key(|secret| secret.start);
    let mut joined: Vec<Range<usize>> = Vec::new();
    for secret in found {
        match joined.last_mut() {
            Some(last) if secret.start <= last.end => last.end = last.end.max(secret.end),
            _ => joined.push(secret),
        }
    }
    joined
}

fn masked_part(text: &str, part: Range<usize>, secrets: &[Range<usize>]) -> String {
    let mut masked = String::with_capacity(part.len());
    let mut copied = part.start;
    for secret in secrets.iter().filter(|secret| secret.start < part.end && secret.end > part.start) {
        masked += &text[copied..secret.start.max(copied)];
        masked += MASK;
        copied = secret.end.min(part.end);
    }
    masked + &text[copied..part.end]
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
