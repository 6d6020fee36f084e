//! Every rule of every command, by id.

mod guidance;
mod names;
#[cfg(test)]
mod tests;
mod unchecked;

pub(crate) use guidance::guidance;
pub(crate) use names::{nearest, resolve};

use crate::finding::{Level, Rule, shared_rules};
use crate::{analyze, grade, patch, snapshot, verify};

/// Each family of rules, with the command that reports it.
fn families() -> Vec<(&'static str, Vec<&'static Rule>)> {
    vec![
        ("analyze", analyze::rules().collect()),
        ("grade-client", grade::rules::all().collect()),
        ("patch", patch::rules::ALL.to_vec()),
        ("patch", shared_rules::ALL.to_vec()),
        ("verify", snapshot::rules::ALL.to_vec()),
        ("verify", verify::rules::ALL.to_vec()),
    ]
}

/// All rules, sorted by id.
pub(crate) fn rules() -> Vec<&'static Rule> {
    sorted(families().into_iter().flat_map(|(_, rules)| rules).chain(unchecked::ALL.iter().copied()).collect())
}

/// The rules that one command runs, those of the commands that it builds on included, sorted by id.
pub(crate) fn rules_of(command: &str) -> Vec<&'static Rule> {
    let parts = match command {
        "verify" => vec!["verify", "analyze"],
        "plan" | "deprecations" => vec!["analyze", "patch"],
        _ => vec![command],
    };
    let rules = families().into_iter().filter(|(own, _)| parts.contains(own)).flat_map(|(_, rules)| rules);
    sorted(rules.filter(|rule| command != "deprecations" || rule.level == Level::Deprecated).collect())
}

/// The commands that report `rule`.
pub(crate) fn commands(rule: &Rule) -> Vec<&'static str> {
    let reporting = families().into_iter().filter(|(_, rules)| rules.contains(&rule));
    let mut commands: Vec<&str> = reporting.map(|(command, _)| command).collect();
    commands.dedup();
    commands
}

fn sorted(mut rules: Vec<&'static Rule>) -> Vec<&'static Rule> {
    rules.sort_by_key(|rule| rule.id);
    rules.dedup();
    rules
}
