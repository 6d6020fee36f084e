//! Command lines, as the user's shell reads them.

/// One word of a command that a message tells the user to run.
pub(crate) fn shell_word(word: &str) -> String {
    if cfg!(windows) {
        return windows_word(word);
    }
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}

/// The words of a command line. `None` if it has an unclosed quote.
pub(crate) fn shell_words(line: &str) -> Option<Vec<String>> {
    if cfg!(windows) { windows_words(line) } else { shlex::split(line) }
}

/// Double quotes are the only ones that both `cmd` and PowerShell know.
fn windows_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || r"+-./:@\_".contains(c);
    // PowerShell reads a leading `@` as a variable to spread.
    if !word.is_empty() && word.chars().all(is_plain) && !word.starts_with('@') {
        return word.to_owned();
    }
    // Backslashes are doubled only in front of a quote, which they would otherwise escape.
    let before_quote = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    format!("\"{}\"", word.split('"').map(before_quote).collect::<Vec<_>>().join("\"\""))
}

/// A backslash parts folders on Windows, so it is kept from being read as an escape.
fn windows_words(line: &str) -> Option<Vec<String>> {
    // No command line can hold this character.
    const STAND_IN: &str = "\0";
    let words = shlex::split(&line.replace('\\', STAND_IN))?;
    Some(words.iter().map(|word| word.replace(STAND_IN, "\\")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_for_windows_is_quoted_only_when_it_must_be() {
        for (word, quoted) in [
            (r"C:\work\server.js", r"C:\work\server.js"),
            (r"C:\My Work\", r#""C:\My Work\\""#),
            (r#"{"a":"b\"}"#, r#""{""a"":""b\\""}""#),
            ("mcp>=2", r#""mcp>=2""#),
            ("@acme/server", r#""@acme/server""#),
            ("it's", r#""it's""#),
            ("", r#""""#),
        ] {
            assert_eq!(windows_word(word), quoted);
        }
    }

    #[test]
    fn a_line_from_windows_keeps_its_backslashes() {
        let words = windows_words(r#".venv\Scripts\python "C:\My Work\" '\\host\a b'"#).unwrap();
        assert_eq!(words, [r".venv\Scripts\python", r"C:\My Work\", r"\\host\a b"]);
        assert_eq!(windows_words(r#"node "a"#), None);
    }
}
