//! The words in a name or a message, however it is spelled.

/// In lower case: `MCPServer_v2` and "mcp server v 2" have the same four.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|run| !run.is_empty()) {
        let mut start = 0;
        for end in (1..run.len()).filter(|at| starts_word(run.as_bytes(), *at)).chain([run.len()]) {
            words.push(run[start..end].to_ascii_lowercase());
            start = end;
        }
    }
    words
}

fn starts_word(run: &[u8], at: usize) -> bool {
    let (before, here) = (run[at - 1], run[at]);
    let ends_acronym = run.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    before.is_ascii_digit() != here.is_ascii_digit()
        || (here.is_ascii_uppercase() && (before.is_ascii_lowercase() || ends_acronym))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_has_the_same_words() {
        for text in ["MCPServer_v2", "mcpServerV2", "MCP_SERVER_V2", "é mcp-server, v.2"] {
            assert_eq!(words(text), ["mcp", "server", "v", "2"], "{text}");
        }
    }
}
