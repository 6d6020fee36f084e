//! Secrets that the name in front of them gives away, as in `SECRET_KEY = "…"` or `Cookie: …`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{MASK, Prose, SHORTEST_SECRET};

/// A name that ends in one of these holds a secret, whatever the value looks like. Case and separators do not count.
const SECRET_ENDINGS: &str = "token secret password passwd passphrase credential credentials cookie authorization dsn \
    connectionstring apikey accesskey privatekey secretkey secretkeybase signingkey encryptionkey masterkey licensekey \
    authkey accountkey subscriptionkey servicekey rolekey";
/// The same, for words that are too short to count at the end of another word, or alone.
const SECRET_LAST_WORDS: [&str; 3] = ["pass", "pwd", "pat"];
/// A name with one of these words holds a secret if its value looks generated.
const HINTING_WORDS: &str = "token tokens secret secrets password pass pwd key keys apikey auth credential credentials \
    cookie cookies salt";
/// A secret under a name that ends so may have spaces in it.
const PHRASE_ENDINGS: &str = "password passwd passphrase cookie authorization connectionstring";
/// These open an authorization value, and are no secret.
const SCHEMES: [&str; 6] = ["bearer ", "basic ", "token ", "digest ", "apikey ", "bot "];
/// A value is sought this far from its name, and judged by this much of its start, so that the cost stays linear.
const REACH: usize = 200;

static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let part = "token|secret|pass|pwd|pat|key|credential|cookie|auth|dsn|salt|connection";
    Regex::new(&format!("(?i-u)[a-z0-9_-]*(?:{part})[a-z0-9_-]*")).ok()
});

/// What stands between a name and its value.
static LINK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r#"^\\?["']?[\])]?"#,
        // A type, as in `: Final[str] =`, or Go's ` string =`.
        r#"(?:(?:: *[A-Za-z][A-Za-z0-9_.|<>\[\] ]*| +string +)= *[bfr]?(?<typed_quote>["'`])"#,
        r"|(?: *(?::=|={1,3}|!==?|:|\|\||\?\?)| or |(?<comma>,)(?: *default *=)?|(?<space> ))",
        r#"[ \t]*(?:[bfr]?(?<quote>\\?["'`]))?)"#,
    ))
    .ok()
});

/// Whether the value of a JSON field with this name is a secret.
pub(crate) fn is_secret_field(name: &str) -> bool {
    Name::new(name).is_secret
}

pub(super) fn secrets_in(text: &str, prose: Prose) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    let mut settled = 0;
    for found in NAME.iter().flat_map(|names| names.find_iter(text)) {
        let name = Name::new(found.as_str());
        if found.start() < settled || !(name.is_secret || name.is_hinting) {
            continue;
        }
        let rest = &text[found.end()..];
        let mut values = Vec::from_iter(name.value_in(rest));
        settled = found.end() + values.first().map_or(0, |value| value.end);
        if prose == Prose::Source && values.is_empty() {
            values = generated_literals(rest);
        }
        secrets.extend(values.into_iter().map(|value| found.end() + value.start..found.end() + value.end));
    }
    secrets
}

struct Name<'t> {
    text: &'t str,
    /// In lower case, and without separators.
    letters: String,
    is_secret: bool,
    is_hinting: bool,
}

impl<'t> Name<'t> {
    fn new(text: &'t str) -> Self {
        let words = words(text);
        let letters = words.concat();
        let is_compound = words.len() > 1;
        let has_last_word = is_compound && words.last().is_some_and(|last| SECRET_LAST_WORDS.contains(&last.as_str()));
        let is_secret = has_last_word || ends_with_any(&letters, SECRET_ENDINGS);
        let has_hint = words.iter().any(|word| HINTING_WORDS.split(' ').any(|hint| hint == word));
        // A plain `key` is an id far more often than a secret.
        Self { text, is_secret, is_hinting: has_hint && text != "key", letters }
    }

    /// The secret at the start of `rest`, which is the text after this name.
    fn value_in(&self, rest: &str) -> Option<Range<usize>> {
        let link = LINK.as_ref()?.captures(&rest[..rest.floor_char_boundary(REACH)])?;
        let (start, quote) =
            (link.get(0)?.end(), link.name("quote").or(link.name("typed_quote")).map(|quote| quote.as_str()));
        let is_variable = !self.text.contains(char::is_lowercase);
        // Prose has spaces after every word, and lists of names have commas.
        if link.name("space").is_some() && !is_variable && !self.text.starts_with('-') {
            return None;
        }
        // Without quotes, an argument is code, and so is most of what is assigned with spaces around the sign.
        let is_assigned = rest.trim_start_matches(' ').starts_with("= ");
        if quote.is_none() && (link.name("comma").is_some() || (is_assigned && !self.is_secret)) {
            return None;
        }
        let is_loose = link.name("space").is_some() || (link.name("comma").is_some() && !is_variable);
        let is_phrase = ends_with_any(&self.letters, PHRASE_ENDINGS);
        let is_header = is_phrase && rest.starts_with(':') && self.text.starts_with(char::is_uppercase);
        let scheme = scheme_length(&rest[start..]);
        let (start, may_have_spaces) = (start + scheme, is_phrase && (quote.is_some() || is_header));
        let value = value_at(&rest[start..rest.floor_char_boundary(start + REACH)], quote, may_have_spaces);
        let is_sure = match quote {
            _ if !self.is_secret => false,
            Some(_) => !is_loose || (is_phrase && (scheme > 0 || value.contains('='))),
            None => {
                !is_loose && (has_digit(value) || scheme > 0 || (is_header && value.contains('='))) && !is_code(value)
            }
        };
        let is_secret = if is_sure { value.len() >= SHORTEST_SECRET } else { looks_generated(value) };
        // A placeholder says where the secret comes from, and a name in capitals says the same.
        let is_reference = value.starts_with(['{', '$', '<', '%']) || (is_capitals(value) && value.contains('_'));
        (is_secret && !is_reference).then(|| start..start + value_at(&rest[start..], quote, may_have_spaces).len())
    }
}

fn scheme_length(value: &str) -> usize {
    let opens_with = |scheme: &&str| value.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    SCHEMES.into_iter().find(opens_with).map_or(0, str::len)
}

/// The value that `text` starts with. It ends with its line, its closing `quote`, or else its first word.
fn value_at<'t>(text: &'t str, quote: Option<&str>, may_have_spaces: bool) -> &'t str {
    let closing = quote.and_then(|quote| quote.chars().next_back());
    let ends_it = |c: char| match closing {
        _ if c == '\n' || c == '\r' || (c.is_whitespace() && !may_have_spaces) => true,
        Some(closing) => c == closing,
        None => "\"'`,)".contains(c) || (!may_have_spaces && "&;}".contains(c)),
    };
    text[..text.find(ends_it).unwrap_or(text.len())].trim_end_matches(['\\', ' '])
}

/// The literals that look generated in the rest of a statement, as in `KEY = SecretStr(getenv("KEY", "…"))`.
fn generated_literals(rest: &str) -> Vec<Range<usize>> {
    let reach = &rest[..rest.floor_char_boundary(REACH)];
    let is_open = |end: usize| reach[..end].trim_end().ends_with(['=', '(', '[', '|', '?']);
    let mut ends = reach.match_indices(['\n', ';']).map(|(end, _)| end);
    let statement = &reach[..ends.find(|end| !is_open(*end)).unwrap_or(reach.len())];
    let literal = |(at, quote): (usize, &str)| {
        let value = value_at(&rest[at + 1..rest.floor_char_boundary(at + REACH)], Some(quote), false);
        looks_generated(value).then(|| at + 1..at + 1 + value_at(&rest[at + 1..], Some(quote), false).len())
    };
    statement.match_indices(['"', '\'', '`']).filter_map(literal).collect()
}

/// Whether `value` is an unbroken mix of letters and digits, and not words, a name in capitals, a path or a URL.
fn looks_generated(value: &str) -> bool {
    const SHORTEST: usize = 12;

    let is_mixed = |part: &str| part.len() >= 8 && has_digit(part) && part.contains(char::is_alphabetic);
    let is_token = value.chars().all(|c| c.is_ascii_alphanumeric() || "+/=_.~-".contains(c));
    let is_other = value.starts_with(['/', '.', '~']) || (is_capitals(value) && value.contains('_'));
    value.len() >= SHORTEST
        && is_token
        && !is_other
        && !is_code(value)
        && value.split(['/', '_', '.', '-']).any(is_mixed)
}

/// Whether an unquoted value is an expression, such as `sha256(x)` or `config.oauth2.token`.
fn is_code(value: &str) -> bool {
    let is_member =
        value.contains('.') && value.split('.').all(|part| part.starts_with(char::is_lowercase) && part.len() < 20);
    is_member || value.replace(MASK, "").contains(['(', '[', '<'])
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

fn is_capitals(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

fn ends_with_any(letters: &str, endings: &str) -> bool {
    endings.split(' ').any(|ending| letters.ends_with(ending))
}

/// The words of a name in snake, kebab or camel case, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for character in name.chars() {
        if follows_lower_case && character.is_uppercase() {
            spaced.push(' ');
        }
        follows_lower_case = character.is_lowercase();
        spaced.push(if character.is_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
