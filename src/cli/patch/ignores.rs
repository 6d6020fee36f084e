//! Accounts for every ignore or accept comment in the files that a run covered: it met a finding, or it is stale.

use std::collections::BTreeMap;

use crate::config::ignore::{self, Ignore, Verb};
use crate::finding::{Finding, Rule, Stale, Suppressed, Suppressions, Suppressor};
use crate::patch::{Package, Plan, Request, Status};
use crate::report::View;
use crate::workspace::{File, Workspace, paths};

/// Files that are not source, and in which a finding may stand.
const MANIFEST_ENDINGS: &[&str] = &[".toml", ".cfg", "go.mod", "Pipfile", "Dockerfile", "requirements.txt"];

pub(super) fn account(workspace: &Workspace, request: &Request, plan: &Plan, view: &View) -> Suppressions {
    let mut by_path: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in &plan.ignored {
        by_path.entry(finding.location().map_or("", |at| &at.path)).or_default().push(finding);
    }
    let is_partial = request.options.pin || request.options.sdk_only || !plan.problems.is_empty();
    let is_stuck = |package: &&Package| matches!(package.status(), Status::Held | Status::Unsupported);
    let mut suppressions = Suppressions::default();
    for file in workspace.files() {
        let findings = by_path.get(file.path()).map(Vec::as_slice).unwrap_or_default();
        if findings.is_empty() && !(may_have_comments(file) && request.filter.covers_file(workspace, file.path())) {
            continue;
        }
        let ignores = ignore::in_file(file);
        for finding in findings {
            if let Some(ignore) = ignores.iter().find(|ignore| ignore.verb == Verb::Ignore && ignore.covers(finding)) {
                let (mut finding, reason) = ((*finding).clone(), ignore.reason.clone());
                view.relocate(std::slice::from_mut(&mut finding));
                suppressions.findings.push(Suppressed { by: Suppressor::Inline, reason, finding });
            }
        }
        // Not every rule runs on a package that cannot move.
        let is_in_stuck_package =
            || plan.packages.iter().filter(is_stuck).any(|package| paths::is_within(file.path(), &package.path));
        let was_left_out = |rule: &Rule| is_partial || !request.selection.includes(rule) || is_in_stuck_package();
        let is_used = |comment: &Ignore| {
            let is_here = |finding: &&Finding| finding.location().is_some_and(|at| at.path == file.path());
            let accepts = || plan.findings.iter().filter(is_here).any(|finding| comment.covers(finding));
            findings.iter().any(|finding| comment.covers(finding)) || (comment.verb == Verb::Accept && accepts())
        };
        for unused in ignores.iter().filter(|comment| !is_used(comment)) {
            let place = format!("{}:{}", view.show(file.path()), unused.line);
            let stale = unused.staleness(was_left_out).map(|message| Stale { by: Suppressor::Inline, place, message });
            suppressions.stale.extend(stale);
        }
        file.forget_tree();
    }
    suppressions
}

fn may_have_comments(file: &File) -> bool {
    (file.language().is_some() || MANIFEST_ENDINGS.iter().any(|end| file.name().ends_with(end))) && file.mentions_mcp()
}
