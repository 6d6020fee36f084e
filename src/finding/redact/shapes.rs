//! Secrets that their own shape gives away: credentials in a URL, well-known tokens and private keys.
//!
//! A shape is never narrowed, because stored snapshots hold the masks that it made.
//! Classes are ASCII, since Unicode ones are slow to compile.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::{Regex, RegexSet};

use super::Prose;

/// Each pattern, after something cheap that every match contains. The group that matches is the part to mask.
const SHAPES: [(&str, &str); 9] = [
    // The user and password of a URL, even when the password has an unescaped `@` or `/`.
    ("://", r#"://([^/ \t\n@]+(?:@[^/ \t\n@"',]+)*|[a-zA-Z0-9._-]+:[0-9]*[a-zA-Z+][a-zA-Z0-9+/=_-]*)@"#),
    (r"@(?:tcp|unix)\(", r#"[a-zA-Z0-9_]:([^ \t\n"':]+)@(?:tcp|unix)\("#),
    (
        r"[?&](?i-u:key|sig|auth|pwd|pass|x-)|hooks",
        concat!(
            r"[?&](?i-u:key|sig|signature|auth|pwd|pass|x-amz-signature|x-goog-signature)=([A-Za-z0-9._~+/%=-]{8,})",
            r"|(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([A-Za-z0-9/_-]{20,})",
        ),
    ),
    (
        r"(?i-u:bearer|basic) ",
        r"(?i-u:\b(?:bearer|basic) +)([A-Za-z0-9._~+/=-]*[0-9=][A-Za-z0-9._~+/=-]{5,}|[A-Za-z0-9._~+/=-]{20,})",
    ),
    // The first word after a common name, which needs no closing quote.
    (
        r"(?i-u:token|secret|passw|key|credential)",
        concat!(
            r#"(?i-u:(?:token|secret|password|passwd|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)\\?["']?)"#,
            r#"(?: *[:=] *\\?["']([^ \t\n"'\\]{5,})|=([A-Za-z0-9_~+/%-][A-Za-z0-9._~+/%=-]{5,})|: +([A-Za-z_-]*[0-9][A-Za-z0-9._~+/=-]{6,}))"#,
        ),
    ),
    (
        r"sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|AIza",
        r"(?-u:\b)((?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|AIza)[A-Za-z0-9_-]{16,})",
    ),
    (
        r"npm_|hf_|whsec_|k_test_|rk_live_|shpat_|lin_api_|ntn_|dop_v1_|pypi-Ag|ya29\.|xapp-1|SG\.",
        concat!(
            r"(?-u:\b)((?:npm_|hf_|whsec_|[sr]k_test_|rk_live_|shpat_|lin_api_|ntn_|dop_v1_)[A-Za-z0-9]{24,}",
            r"|(?:pypi-Ag|ya29\.|xapp-1|SG\.)[A-Za-z0-9._-]{40,})",
        ),
    ),
    ("eyJ", r"(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{4,}\.[A-Za-z0-9_-]*)"),
    // The last line of a key, which may be short, and whose first line may be out of sight.
    ("-----END", r#"([A-Za-z0-9+/=]{4,})(?:\\[rn]|[\r\n\t "'+,])[-\r\n\t "'+,]*-----END[A-Z ]*PRIVATE KEY"#),
];

/// Most texts have none of the cheap parts, so most runs compile none of the patterns.
static HINTS: LazyLock<Option<RegexSet>> = LazyLock::new(|| RegexSet::new(SHAPES.map(|(hint, _)| hint)).ok());
static PATTERNS: [OnceLock<Option<Regex>>; SHAPES.len()] = [const { OnceLock::new() }; SHAPES.len()];

pub(super) fn secrets_in(text: &str, prose: Prose) -> Vec<Range<usize>> {
    let mut secrets = key_bodies(text);
    for index in HINTS.iter().flat_map(|hints| hints.matches(text)) {
        let pattern = PATTERNS[index].get_or_init(|| Regex::new(SHAPES[index].1).ok());
        let matches = pattern.iter().flat_map(|pattern| pattern.captures_iter(text));
        secrets.extend(matches.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range())));
    }
    if prose == Prose::Source {
        secrets.extend(lines_of_base64(text));
    }
    secrets
}

/// The base64 between the two marker lines of a private key, or up to the end of a text that was cut short.
fn key_bodies(text: &str) -> Vec<Range<usize>> {
    const SHORTEST_RUN: usize = 16;

    let mut runs = Vec::new();
    let mut offset = 0;
    let mut is_inside = false;
    for piece in text.split("-----") {
        let is_marker = piece.len() < 40 && piece.contains("PRIVATE KEY");
        if is_marker {
            is_inside = piece.starts_with("BEGIN");
        } else if is_inside {
            let long = base64_runs(piece).filter(|run| run.len() >= SHORTEST_RUN);
            runs.extend(long.map(|run| offset + run.start..offset + run.end));
        }
        offset += piece.len() + "-----".len();
    }
    runs
}

/// Lines that hold nothing but base64, as in the middle of a key of which a diff shows neither end.
fn lines_of_base64(text: &str) -> Vec<Range<usize>> {
    const SHORTEST_LINE: usize = 60;

    let mut lines = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let run = base64_runs(line).find(|run| run.len() >= SHORTEST_LINE);
        if let Some(run) = run {
            let stands_alone = !line[..run.start].contains(|c: char| c.is_alphanumeric() && c != 'b');
            let body = &line[run.clone()];
            if stands_alone && body.contains(char::is_uppercase) && body.contains(char::is_numeric) {
                lines.push(offset + run.start..offset + run.end);
            }
        }
        offset += line.len();
    }
    lines
}

/// A run never starts with the `+` of a diff's added line, or with the `n` of an escaped line break.
fn base64_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let bytes = text.as_bytes();
    let mut offset = 0;
    bytes.split(move |byte| !is_digit(byte)).filter_map(move |run| {
        let (start, before) = (offset, bytes[..offset].last());
        offset += run.len() + 1;
        let skipped = matches!((before, run.first()?), (None | Some(b'\n'), b'+') | (Some(b'\\'), b'n'));
        Some(start + usize::from(skipped)..start + run.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        assert!(HINTS.is_some());
        SHAPES.iter().for_each(|(_, pattern)| drop(Regex::new(pattern).unwrap()));
    }
}
