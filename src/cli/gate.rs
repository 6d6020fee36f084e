//! Which rules run, and which findings fail the run.

use std::collections::BTreeSet;

use crate::catalog;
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
}

impl GateArgs {
    pub(super) fn selection(&self) -> anyhow::Result<Selection> {
        Ok(Selection { only: resolve(&self.only)?, skip: resolve(&self.skip)? })
    }

    /// Whether these findings fail the gate.
    pub(super) fn fails(&self, findings: &[Finding]) -> bool {
        findings.iter().any(Finding::is_blocking)
    }
}

fn resolve(names: &[String]) -> anyhow::Result<BTreeSet<&'static str>> {
    let rules = catalog::rules();
    let mut ids = BTreeSet::new();
    for name in names {
        let mut named = rules.iter().filter(|rule| rule.id == name || rule.aliases.contains(&name.as_str())).peekable();
        anyhow::ensure!(named.peek().is_some(), "unknown rule `{name}`");
        ids.extend(named.map(|rule| rule.id));
    }
    Ok(ids)
}
