//! The last guard against a secret in a report, whichever command built it and from whatever file.

use serde_json::Value;

use super::{Report, Section};
use crate::finding::Redactor;

/// Programs use the values of these JSON fields to find a file or a server, so they stay exact.
const EXACT_FIELDS: [&str; 4] = ["path", "changed", "name", "disabled"];

impl Report {
    /// Masks anything shaped like a secret. The changes stay exact, for the plain diff.
    pub(crate) fn mask_secrets(&mut self) {
        let mut texts = vec![&mut self.target, &mut self.headline];
        add_fields(self.fields.iter_mut(), &mut texts);
        for section in &mut self.sections {
            match section {
                Section::Notes { title, lines } => texts.extend(lines.iter_mut().chain([title])),
                Section::Table { title, rows, .. } => texts.extend(rows.iter_mut().flatten().chain([title])),
            }
        }
        let suppressed = self.suppressions.findings.iter_mut().map(|suppressed| &mut suppressed.finding);
        for finding in self.findings.iter_mut().chain(suppressed) {
            texts.extend([&mut finding.message, &mut finding.observed]);
            if finding.remediation != finding.rule.remediation {
                texts.push(&mut finding.remediation);
            }
        }
        texts.extend(self.rules.iter_mut().map(|rule| &mut rule.reason));
        texts.extend(self.suppressions.stale.iter_mut().map(|stale| &mut stale.message));
        let redactor = Redactor::default();
        texts.into_iter().for_each(|text| *text = redactor.mask(text));
    }
}

fn add_fields<'v>(fields: serde_json::map::IterMut<'v>, texts: &mut Vec<&'v mut String>) {
    for (_, value) in fields.filter(|(name, _)| !EXACT_FIELDS.contains(&name.as_str())) {
        add_strings(value, texts);
    }
}

fn add_strings<'v>(value: &'v mut Value, texts: &mut Vec<&'v mut String>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(items) => items.iter_mut().for_each(|item| add_strings(item, texts)),
        Value::Object(fields) => add_fields(fields.iter_mut(), texts),
        _ => {}
    }
}
