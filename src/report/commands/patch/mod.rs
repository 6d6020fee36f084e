//! Describes a plan: the headline, the package table, and what to run next.

mod next;
mod outcomes;
mod view;

use std::path::Path;

pub(crate) use view::View;

use crate::finding::Suppressor;
use crate::patch::{Package, Plan, Request, Status};
use crate::report::{Conclusion, Report, Section, count};
use crate::workspace::{Workspace, paths};

const PARTIAL: &str = "A client that negotiates by itself used to fall back to an earlier revision. With a `partial` \
    package it now picks 2026-07-28, and meets the sites that are left.";

pub(crate) struct Summary<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) request: &'a Request,
    pub(crate) view: &'a View,
    /// As the user typed it.
    pub(crate) path: &'a Path,
    pub(crate) written: bool,
    /// Whether the project is in a git repository, so that there is a last commit to compare with.
    pub(crate) has_history: bool,
}

impl Report {
    /// Whether `patch` has edits to make, other than those whose findings are all in the baseline.
    pub(crate) fn has_new_edits(&self) -> bool {
        let mut known = self.suppressions.findings.iter().filter(|suppressed| suppressed.by == Suppressor::Baseline);
        let are_known =
            known.any(|known| known.finding.autofix) && !self.findings.iter().any(|finding| finding.autofix);
        !self.changes.is_empty() && !are_known
    }
}

impl Summary<'_> {
    pub(crate) fn report(&self, mut plan: Plan) -> Report {
        let view = self.view;
        let target = self.path.display().to_string();
        let mut report = Report::new("patch", "mcp-migrate/patch/v1", target, conclusion(&plan), self.headline(&plan));
        report.rules = outcomes::of_rules(&plan, self.request);
        report.base = view.foreign_base().map(str::to_owned);
        report.sections.extend(self.request.explains.then(|| outcomes::of_sites(&plan, view)));
        let (notes, next) = (self.notes(&plan), next::commands(self, &plan));

        view.relocate(&mut plan.findings);
        report.findings = plan.findings;
        report.changes = plan.groups.into_iter().flatten().collect();
        report.changes.sort_by(|a, b| a.path.cmp(&b.path));
        report.changes.iter_mut().for_each(|change| change.path = view.show(&change.path));
        plan.packages.iter_mut().for_each(|package| package.path = view.show(&package.path));

        report.set("written", self.written && !report.changes.is_empty());
        report.set("changed", report.changes.iter().map(|change| change.path.clone()).collect::<Vec<_>>());
        report.set("packages", &plan.packages);
        report.set("notes", &notes);
        report.set("errors", &plan.problems);
        let titled = |title: &str, lines: Vec<String>| {
            (!lines.is_empty()).then(|| Section::Notes { title: title.to_owned(), lines })
        };
        report.sections.extend(titled("Notes", notes));
        report.sections.extend((!plan.packages.is_empty()).then(|| package_table(&plan.packages)));
        report.sections.extend(titled("Next", next));
        report
    }

    fn headline(&self, plan: &Plan) -> String {
        let files = count(plan.groups.iter().map(Vec::len).sum(), "file");
        let changes = if plan.groups.is_empty() {
            "No changes".to_owned()
        } else if self.written {
            format!("Wrote {files}")
        } else {
            format!("Dry run: {files} would change")
        };
        let mut parts = vec![changes, self.tally(plan)];
        if manual_sites(plan) > 0 {
            parts.push(format!("{} to change by hand", count(manual_sites(plan), "site")));
        }
        if !plan.problems.is_empty() {
            parts.push(count(plan.problems.len(), "error"));
        }
        parts.join("; ")
    }

    /// How many packages have each status.
    fn tally(&self, plan: &Plan) -> String {
        if plan.packages.is_empty() {
            let sources = count(plan.files_read, "source file");
            let is_search = self.request.is_error_codes_only();
            return if is_search { format!("{sources} searched") } else { format!("no MCP SDK found in {sources}") };
        }
        let tally = |status: Status| {
            let number = plan.packages.iter().filter(|package| package.status() == status).count();
            (number > 0).then(|| format!("{} {}", count(number, "package"), status.name()))
        };
        let statuses = [Status::Ready, Status::Migrated, Status::Partial, Status::Held, Status::Unsupported];
        statuses.into_iter().filter_map(tally).collect::<Vec<_>>().join(", ")
    }

    fn notes(&self, plan: &Plan) -> Vec<String> {
        let mut notes = plan.notes.clone();
        if plan.packages.iter().any(|package| package.status() == Status::Partial && package.standing.has_edits) {
            notes.push(PARTIAL.to_owned());
        }
        let outside = plan
            .groups
            .iter()
            .flatten()
            .filter(|change| !paths::is_within(&change.path, self.workspace.scope()))
            .count();
        if outside > 0 {
            notes.push(format!(
                "A package moves whole, so this includes {} outside {}.",
                count(outside, "file"),
                self.path.display()
            ));
        }
        if let Some(base) = self.view.foreign_base()
            && !self.written
            && !plan.groups.is_empty()
        {
            notes.push(format!("Paths start from {base}; run `git apply` there."));
        }
        notes
    }
}

fn manual_sites(plan: &Plan) -> usize {
    plan.findings.iter().filter(|finding| finding.is_blocking() && !finding.autofix).count()
}

fn conclusion(plan: &Plan) -> Conclusion {
    if !plan.problems.is_empty() {
        Conclusion::Unsettled
    } else if manual_sites(plan) > 0 {
        Conclusion::Faulty
    } else if plan.packages.is_empty() && plan.groups.is_empty() {
        Conclusion::Caution
    } else {
        Conclusion::Clear
    }
}

fn package_table(packages: &[Package]) -> Section {
    let row = |package: &Package| {
        let version = package.resolved.as_deref().or(package.declared.as_deref()).unwrap_or("-");
        let next = if package.next_steps.is_empty() { "-".to_owned() } else { package.next_steps.join(" && ") };
        let (edits, manual) = (package.edits.to_string(), package.manual_sites.to_string());
        [&package.path, &package.sdk, version, package.status().name(), &edits, &manual, &next]
            .map(str::to_owned)
            .to_vec()
    };
    Section::Table {
        title: "Packages".to_owned(),
        columns: vec!["Package", "SDK", "Version", "Status", "Edits", "Manual sites", "Next command"],
        rows: packages.iter().map(row).collect(),
    }
}
