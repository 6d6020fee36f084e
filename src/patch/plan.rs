//! Runs every unit and gathers the results.

use super::{Draft, ECOSYSTEMS, Options, Package};
use crate::edit::FileChange;
use crate::finding::{Finding, Selection};
use crate::workspace::Workspace;

/// What the user asked `patch` to consider.
#[derive(Default)]
pub(crate) struct Request {
    pub(crate) options: Options,
    pub(crate) selection: Selection,
}

/// Paths are relative to the workspace's root.
#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) packages: Vec<Package>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) notes: Vec<String>,
    /// Each group is written wholly or not at all.
    pub(crate) groups: Vec<Vec<FileChange>>,
}

/// `progress` is told how many units are done, and how many there are.
pub(crate) fn plan(workspace: &Workspace, request: &Request, _progress: &(dyn Fn(usize, usize) + Sync)) -> Plan {
    let mut plan = Plan::default();
    for unit in ECOSYSTEMS.iter().flat_map(|discover| discover(workspace, &request.options)) {
        let mut draft = Draft::default();
        (unit.migrate)(&mut draft);
        plan.packages.extend(draft.packages);
        plan.findings.extend(draft.findings);
    }
    plan
}
