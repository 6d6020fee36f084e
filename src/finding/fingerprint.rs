//! Recognises a finding in a later run, after lines have moved and ports have changed.

use sha2::{Digest, Sha256};

use super::{Finding, Source};

impl Finding {
    /// Equal for findings that differ only in their line, indentation or target.
    /// `path` stands for the file of a source finding, so that the caller picks what it is relative to.
    pub(crate) fn fingerprint(&self, path: &str) -> String {
        let subject = match &self.source {
            Source::Static(at) => at.excerpt.split_whitespace().collect(),
            Source::Live(target) if target.is_empty() => self.message.clone(),
            Source::Live(target) => self.message.replace(target, ""),
        };
        let parts = [self.rule.id, self.severity.name(), self.server.as_deref().unwrap_or_default(), path, &subject];
        Sha256::digest(parts.join("\0")).iter().take(12).map(|byte| format!("{byte:02x}")).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Location;
    use crate::finding::shared_rules::{LOGGING_DEPRECATED, ROOTS_DEPRECATED};

    fn at(line: usize, excerpt: &str) -> Location {
        Location { path: "a.py".into(), line, column: 1, excerpt: excerpt.into(), highlight: (0, 0) }
    }

    #[test]
    fn a_moved_or_reindented_line_is_the_same_finding() {
        let print = |rule, at, path| Finding::in_source(rule, at, "").fingerprint(path);
        let original = print(&ROOTS_DEPRECATED, at(3, "list_roots()"), "a.py");
        assert_eq!(original, print(&ROOTS_DEPRECATED, at(90, "\tlist_roots( )"), "a.py"));
        assert_ne!(original, print(&ROOTS_DEPRECATED, at(3, "list_roots(x)"), "a.py"));
        assert_ne!(original, print(&ROOTS_DEPRECATED, at(3, "list_roots()"), "b.py"));
        assert_ne!(original, print(&LOGGING_DEPRECATED, at(3, "list_roots()"), "a.py"));
    }

    #[test]
    fn another_port_is_the_same_finding() {
        let print = |url: &str| Finding::live(&LOGGING_DEPRECATED, url, format!("{url} logs.")).fingerprint("");
        assert_eq!(print("http://localhost:1/mcp"), print("http://localhost:2/mcp"));
    }
}
