//! The `sarif` format: SARIF 2.1.0, as GitHub code scanning reads it.

mod fixes;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Report;
use super::markdown::escape::inline;
use super::tally::Tally;
use crate::finding::{Enforcement, Finding, Rule, Severity, Source, mask_source};
use crate::protocol::json::descendants;

/// GitHub rejects a run with more.
const MAX_RESULTS: usize = 25_000;

/// Where a report's findings lie in the repository, which is what code scanning resolves paths against.
#[derive(Clone, Debug, Default)]
pub(crate) struct Placement {
    /// From the repository's root to the folder that the report's paths start from.
    pub(crate) prefix: String,
    /// The file that stands for a live server, from the repository's root.
    pub(crate) anchor: String,
}

impl Placement {
    fn path(&self, path: &str) -> String {
        if self.prefix.is_empty() { path.to_owned() } else { format!("{}/{path}", self.prefix) }
    }
}

pub(super) fn report(report: &Report, placement: &Placement) -> String {
    let findings = &report.findings[..report.findings.len().min(MAX_RESULTS)];
    let mut rules: Vec<&Rule> = findings.iter().map(|finding| finding.rule).collect();
    rules.sort_by_key(|rule| rule.id);
    rules.dedup();
    let mut fixes = fixes::by_finding(findings, &report.changes, placement);
    let mut occurrences = BTreeMap::new();
    let result = |(index, finding): (usize, &Finding)| {
        let mut result = result(finding, placement, &mut occurrences);
        result["ruleIndex"] = json!(rules.partition_point(|rule| rule.id < finding.rule.id));
        if let Some(fix) = fixes.remove(&index)
            && !holds_secret(&fix)
        {
            result["fixes"] = json!([fix]);
        }
        result
    };
    let results: Vec<Value> = findings.iter().enumerate().map(result).collect();
    let run = json!({
        "tool": {"driver": {
            "name": env!("CARGO_PKG_NAME"),
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.into_iter().map(descriptor).collect::<Vec<_>>(),
        }},
        "invocations": [invocation(report)],
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"command": report.command, "headline": report.headline, "summary": Tally::of(report)},
    });
    let log = json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]});
    format!("{log:#}\n")
}

/// A masked fix would break the code, so one that moves a secret is left out.
fn holds_secret(fix: &Value) -> bool {
    let mut insertions = descendants(fix).filter_map(|part| part["insertedContent"]["text"].as_str());
    insertions.any(|text| mask_source(text) != text)
}

/// A run with no verdict says so, or its missing results would read as fixed alerts.
fn invocation(report: &Report) -> Value {
    let has_verdict = report.is_settled();
    let notice = |level: &str, text: &str| json!({"level": level, "message": message(text)});
    let mut notices = Vec::from_iter((!has_verdict).then(|| notice("error", &report.headline)));
    if report.findings.len() > MAX_RESULTS {
        notices.push(notice("warning", &format!("Only {MAX_RESULTS} of {} findings fit.", report.findings.len())));
    }
    json!({"executionSuccessful": has_verdict, "toolExecutionNotifications": notices})
}

fn descriptor(rule: &Rule) -> Value {
    let (expected, fix, url) = (rule.expected, rule.remediation, rule.spec_url());
    json!({
        "id": rule.id,
        "name": rule.id.split('-').map(super::prose::capitalised).collect::<String>(),
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": expected},
        "helpUri": url,
        "help": {
            "text": format!("Expected: {expected}\nFix: {fix}\nSpecification: {url}"),
            "markdown": format!(
                "**Expected:** {}\n\n**Fix:** {}\n\n{}\n\n[Specification]({url})",
                inline(expected), inline(fix), rule.details
            ),
        },
        "defaultConfiguration": {"level": level(rule.severity, rule.enforcement)},
        "properties": {"tags": ["mcp", rule.severity.name()]},
    })
}

/// `occurrences` numbers findings that look alike, such as two identical lines of one file.
fn result(finding: &Finding, placement: &Placement, occurrences: &mut BTreeMap<String, usize>) -> Value {
    let path = finding.location().map(|at| placement.path(&at.path));
    let fingerprint = finding.fingerprint(path.as_deref().unwrap_or_default());
    let occurrence = occurrences.entry(fingerprint.clone()).or_default();
    *occurrence += 1;
    let mut fingerprints = json!({"mcpMigrate/v1": format!("{fingerprint}:{occurrence}")});
    // GitHub hashes the line itself unless told, which suits source but would make all of an anchor's findings alike.
    if path.is_none() {
        fingerprints["primaryLocationLineHash"] = fingerprints["mcpMigrate/v1"].clone();
    }
    let server = finding.server.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
    let fix = if finding.autofix { "`mcp-migrate patch --write` makes this change." } else { &finding.remediation };
    json!({
        "ruleId": finding.rule.id,
        "level": level(finding.severity, finding.enforcement),
        "message": message(&format!("{server}{} {fix}", finding.message)),
        "locations": [location(finding, placement)],
        "partialFingerprints": fingerprints,
        "properties": {"severity": finding.severity, "owner": finding.owner, "autofix": finding.autofix},
    })
}

fn location(finding: &Finding, placement: &Placement) -> Value {
    match &finding.source {
        Source::Live(target) => json!({
            "physicalLocation": {"artifactLocation": artifact(&placement.anchor), "region": {"startLine": 1}},
            "logicalLocations": [{"name": finding.server.as_ref().unwrap_or(target), "kind": "resource"}],
        }),
        Source::Static(at) => {
            let length = at.excerpt.get(at.highlight.0..at.highlight.1).map_or(0, |text| text.chars().count());
            let region = json!({
                "startLine": at.line, "startColumn": at.column, "endLine": at.line, "endColumn": at.column + length,
            });
            json!({"physicalLocation": {"artifactLocation": artifact(&placement.path(&at.path)), "region": region}})
        }
    }
}

fn artifact(path: &str) -> Value {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~@".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    json!({"uri": path.bytes().map(encode).collect::<String>()})
}

/// In a SARIF message, brackets make links and braces make placeholders.
fn message(text: &str) -> Value {
    let links_defused = text.trim().replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({"text": links_defused.replace('{', "{{").replace('}', "}}")})
}

fn level(severity: Severity, enforcement: Enforcement) -> &'static str {
    match (severity, enforcement) {
        (Severity::Breaking, Enforcement::Enforced) => "error",
        (Severity::Info, _) => "note",
        _ => "warning",
    }
}
