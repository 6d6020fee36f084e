//! The longer parts of the rule pages: when a finding is made, and worked replacements for those that need a person.
//!
//! The cases have one Markdown file, and so do the replacements of each language. A line `# rule-id` starts the part
//! that belongs on that rule's page.

use crate::finding::Rule;

const FILES: [&str; 4] =
    [include_str!("cases.md"), include_str!("typescript.md"), include_str!("python.md"), include_str!("go.md")];

/// The sections for `rule`, each with its own heading.
pub(crate) fn guidance(rule: &Rule) -> impl Iterator<Item = &'static str> {
    FILES.into_iter().flat_map(parts).filter(|(id, _)| *id == rule.id).map(|(_, markdown)| markdown)
}

/// Each rule's id in a file, with the text below it.
fn parts(file: &'static str) -> Vec<(&'static str, &'static str)> {
    let mut parts = Vec::new();
    let mut rest = file.strip_prefix("# ").unwrap_or(file);
    while let Some((id, below)) = rest.split_once('\n') {
        // A comment in an example may start with `# ` too, but no section heading follows it.
        let starts_part =
            |at: &usize| below[*at..].trim_start().lines().nth(2).is_some_and(|line| line.starts_with("## "));
        let end = below.match_indices("\n\n# ").map(|(at, _)| at).find(starts_part).unwrap_or(below.len());
        parts.push((id, below[..end].trim()));
        rest = below[end..].trim_start_matches(['\n', '#', ' ']);
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_belongs_to_a_rule() {
        let rules = crate::catalog::rules();
        for (id, markdown) in FILES.into_iter().flat_map(parts) {
            assert!(rules.iter().any(|rule| rule.id == id), "there is no rule `{id}`");
            assert!(markdown.starts_with("## "), "`{id}` has no heading");
        }
    }
}
