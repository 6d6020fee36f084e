//! The catalog as Markdown: what `rules ID` prints and `docs/rules/` holds.

use serde_json::{Value, json};

use super::markdown::escape::cell;
use crate::catalog;
use crate::finding::{Enforcement, Level, Owner, Rule};

pub(crate) fn page(rule: &Rule) -> String {
    let mut parts = vec![format!("# {}", rule.id), format!("{}.", rule.title)];
    parts.extend(rule.successor.map(|successor| {
        format!(
            "**Retired.** [{successor}]({successor}.md) replaces it. It runs only with `--include-deprecated-rules`."
        )
    }));
    parts.push(facts(rule).iter().map(|(name, value)| format!("- **{name}:** {value}")).collect::<Vec<_>>().join("\n"));
    let fixed = [("Expected", rule.expected), ("Fix", rule.remediation), ("Background", rule.details)];
    for (heading, text) in fixed.into_iter().filter(|(_, text)| !text.trim().is_empty()) {
        parts.push(format!("## {heading}\n\n{}", text.trim()));
    }
    parts.extend(catalog::guidance(rule).map(str::to_owned));
    parts.join("\n\n") + "\n"
}

fn facts(rule: &Rule) -> Vec<(&'static str, String)> {
    let level = match rule.level {
        Level::Must => "a MUST",
        Level::Should => "a SHOULD",
        Level::Deprecated => "a deprecation",
        Level::Advice => "advice",
    };
    let gating = if rule.enforcement == Enforcement::ReportOnly { "; never fails a run" } else { "" };
    let owner = match rule.owner {
        Owner::Sdk => "the SDK",
        Owner::Application => "the application",
    };
    let commands = catalog::commands(rule);
    let sep = rule.sep.map(|number| format!(" (SEP-{number})")).unwrap_or_default();
    let mut facts = vec![
        ("Severity", format!("{} ({level}{gating})", rule.severity.name())),
        ("Usually fixed in", owner.to_owned()),
        ("Reported by", if commands.is_empty() { "no command".to_owned() } else { code_list(&commands) }),
        ("Specification", format!("<{}>{sep}", rule.spec_url())),
    ];
    facts.extend((!rule.aliases.is_empty()).then(|| ("Aliases", code_list(rule.aliases))));
    facts
}

pub(crate) fn index(rules: &[&Rule]) -> String {
    let mut markdown = "# Rules\n\n\
        `mcp-migrate rules` lists these, and `mcp-migrate rules ID` prints a page. An id never changes meaning.\n\
        The pages are generated from the rules: `UPDATE_FIXTURES=1 cargo test rule_pages` rewrites them.\n\n\
        | Rule | Requirement | Severity | Reported by | Aliases |\n|---|---|---|---|---|\n"
        .to_owned();
    for rule in rules {
        let (id, commands) = (rule.id, catalog::commands(rule).join(", "));
        let cells = [&cell(rule.title), standing(rule), &commands, &rule.aliases.join(", ")].join(" | ");
        markdown += &format!("| [{id}]({id}.md) | {cells} |\n");
    }
    markdown
}

/// One line for each rule.
pub(crate) fn listing(rules: &[&Rule]) -> String {
    let row = |rule: &&Rule| {
        let aliases = if rule.aliases.is_empty() { String::new() } else { format!(" ({})", rule.aliases.join(", ")) };
        let title =
            rule.successor.map_or_else(|| rule.title.to_owned(), |successor| format!("Replaced by {successor}"));
        vec![rule.id.to_owned(), standing(rule).to_owned(), catalog::commands(rule).join(", "), title + &aliases]
    };
    super::text::table(&["Rule", "Severity", "Command", "Requirement"], &rules.iter().map(row).collect::<Vec<_>>())
}

pub(crate) fn to_json(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "title": rule.title,
        "severity": rule.severity,
        "level": rule.level,
        "enforcement": rule.enforcement,
        "owner": rule.owner,
        "sep": rule.sep.map(|number| format!("SEP-{number}")),
        "spec": rule.spec_url(),
        "aliases": rule.aliases,
        "commands": catalog::commands(rule),
        "expected": rule.expected,
        "remediation": rule.remediation,
        "details": rule.details,
        "retired": rule.successor.is_some(),
        "successor": rule.successor,
    })
}

fn standing(rule: &Rule) -> &'static str {
    if rule.successor.is_some() { "retired" } else { rule.severity.name() }
}

fn code_list(items: &[&str]) -> String {
    format!("`{}`", items.join("`, `"))
}
