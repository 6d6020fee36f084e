//! Every rule of every command, by id.

mod names;

pub(crate) use names::{nearest, resolve};

use crate::finding::{Rule, shared_rules};
use crate::patch;

/// All rules, sorted by id.
pub(crate) fn rules() -> Vec<&'static Rule> {
    let mut rules = Vec::new();
    rules.extend(shared_rules::ALL);
    rules.extend(patch::rules::ALL);
    rules.sort_by_key(|rule: &&Rule| rule.id);
    rules.dedup_by_key(|rule| rule.id);
    rules
}
