//! Patches a small project the way that the command does, for the unit tests of every language.

use std::collections::BTreeMap;

use super::{Options, Package, Request, Status, plan};
use crate::finding::Finding;
use crate::workspace::Workspace;

#[derive(Debug)]
pub(crate) struct Patched {
    pub(crate) packages: Vec<Package>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) notes: Vec<String>,
    /// The new text of each file that changes or is created.
    pub(crate) changed: BTreeMap<String, String>,
    /// The text of every file afterwards.
    pub(crate) files: BTreeMap<String, String>,
}

#[track_caller]
pub(crate) fn patch(files: &[(&str, &str)]) -> Patched {
    patch_with(files, &Options::default())
}

/// Also checks that each edit knows its finding, and that a second run changes nothing.
#[track_caller]
pub(crate) fn patch_with(files: &[(&str, &str)], options: &Options) -> Patched {
    let request = Request { options: options.clone(), jobs: 1, ..Request::default() };
    let first = patch_once(files, &request);
    if !first.changed.is_empty() {
        let after: Vec<(&str, &str)> = first.files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
        let second = patch_once(&after, &request);
        assert!(second.changed.is_empty(), "a second run changed {:#?}", second.changed);
    }
    first
}

#[track_caller]
pub(crate) fn patch_once(files: &[(&str, &str)], request: &Request) -> Patched {
    let (_folder, workspace) = Workspace::of(files);
    let plan = plan(&workspace, request, &|_, _| {}).unwrap_or_default();
    assert_eq!(plan.problems, [""; 0]);
    let mut changed = BTreeMap::new();
    for change in plan.groups.iter().flatten() {
        for edit in &change.edits {
            let has_finding = edit.fix.is_some() && plan.findings.iter().any(|finding| finding.fix == edit.fix);
            assert!(has_finding, "no finding accounts for {edit:?} in {}", change.path);
        }
        changed.insert(change.path.clone(), String::from_utf8_lossy(&change.after).into_owned());
    }
    let before = files.iter().map(|(path, text)| ((*path).to_owned(), (*text).to_owned()));
    let files = before.chain(changed.clone()).collect();
    Patched { packages: plan.packages, findings: plan.findings, notes: plan.notes, changed, files }
}

impl Patched {
    #[track_caller]
    pub(crate) fn file(&self, path: &str) -> &str {
        self.files.get(path).unwrap_or_else(|| panic!("there is no {path} in {:?}", self.files.keys()))
    }

    #[track_caller]
    pub(crate) fn assert_has(&self, path: &str, text: &str) {
        assert!(self.file(path).contains(text), "no `{text}` in {path}:\n{}\n{:#?}", self.file(path), self.open());
    }

    pub(crate) fn changed_paths(&self) -> Vec<&str> {
        self.changed.keys().map(String::as_str).collect()
    }

    /// The status of the first package.
    #[track_caller]
    pub(crate) fn status(&self) -> Status {
        self.packages[0].status()
    }

    pub(crate) fn statuses(&self) -> Vec<(&str, Status)> {
        self.packages.iter().map(|package| (package.path.as_str(), package.status())).collect()
    }

    pub(crate) fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.autofix)
    }

    /// The rule of each finding that is left for a person.
    pub(crate) fn open_rules(&self) -> Vec<&'static str> {
        self.open_findings().map(|finding| finding.rule.id).collect()
    }

    /// What is left for a person, as `rule severity path:line`.
    pub(crate) fn open(&self) -> Vec<String> {
        let show = |finding: &Finding| {
            let at = finding.location().unwrap();
            format!("{} {} {}:{}", finding.rule.id, finding.severity.name(), at.path, at.line)
        };
        self.open_findings().map(show).collect()
    }
}
