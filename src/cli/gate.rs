//! Which rules run, and which findings fail the run.

use std::collections::BTreeSet;

use super::output::say;
use crate::catalog;
use crate::config::{FailOn, Strictness, Threshold};
use crate::finding::{Finding, Selection};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Rules")]
pub(super) struct GateArgs {
    /// Run only these rules (comma-separated ids or aliases)
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave out these rules
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    skip: Vec<String>,
    /// Also run the rules that have been retired
    #[arg(long)]
    include_deprecated_rules: bool,
    /// The least severe finding that fails the run [default: breaking]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,
    /// With `must`, any MUST of the specification fails the run too
    #[arg(long, value_enum)]
    gate: Option<Strictness>,
}

impl GateArgs {
    pub(super) fn selection(&self) -> anyhow::Result<Selection> {
        let mut selection = Selection { only: resolve(&self.only)?, skip: resolve(&self.skip)? };
        if !self.include_deprecated_rules {
            retire(&mut selection);
        }
        Ok(selection)
    }

    /// Whether these findings fail the gate.
    pub(super) fn fails(&self, findings: &[Finding]) -> bool {
        let threshold =
            Threshold { fail_on: self.fail_on.unwrap_or_default(), strictness: self.gate.unwrap_or_default() };
        findings.iter().any(|finding| threshold.is_failed_by(finding))
    }
}

fn resolve(names: &[String]) -> anyhow::Result<BTreeSet<&'static str>> {
    let mut ids = BTreeSet::new();
    for name in names.iter().filter(|name| !name.trim().is_empty()) {
        ids.extend(catalog::resolve(name)?.iter().map(|rule| rule.id));
    }
    Ok(ids)
}

/// Skips each retired rule. One that was asked for by name gives way to its successor.
fn retire(selection: &mut Selection) {
    for (id, successor) in catalog::rules().iter().filter_map(|rule| Some((rule.id, rule.successor?))) {
        if selection.only.remove(id) {
            say(&format!("note: `{id}` is retired, so `{successor}` runs instead; --include-deprecated-rules runs it"));
            selection.only.insert(successor);
        }
        selection.skip.insert(id);
    }
}
