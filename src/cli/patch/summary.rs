//! Describes a plan: the headline, the package table, and what to run next.

use std::path::Path;

use super::{View, ignores};
use crate::finding::shared_rules::{ERROR_CODE_LEGACY_RANGE, RESOURCE_NOT_FOUND_CODE};
use crate::finding::{Outcome, Rule, RuleOutcome, shared_rules, shell_word};
use crate::patch::rules::SOURCE_UNREADABLE;
use crate::patch::{self, Package, Plan, Request, Status};
use crate::report::{Conclusion, Report, Section, count};
use crate::workspace::{Workspace, paths, repository_root};

pub(super) struct Summary<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) request: &'a Request,
    /// As the user typed it.
    pub(super) path: &'a Path,
    pub(super) written: bool,
}

impl Summary<'_> {
    pub(super) fn report(&self, mut plan: Plan) -> Report {
        let view = View::new(self.workspace, plan.groups.iter().flatten().map(|change| change.path.as_str()));
        let (conclusion, headline) = self.headline(&plan);
        let mut report =
            Report::new("patch", "mcp-migrate/patch/v1", self.path.display().to_string(), conclusion, headline);
        report.rules = self.rule_outcomes(&plan);
        report.suppressions = ignores::account(self.workspace, self.request, &plan, &view);
        report.base = view.foreign_base().map(str::to_owned);
        let (notes, next) = (self.notes(&plan, &view), self.next_commands(&plan, &view));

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

    fn headline(&self, plan: &Plan) -> (Conclusion, String) {
        let files = plan.groups.iter().map(Vec::len).sum();
        let manual = plan.findings.iter().filter(|finding| finding.is_blocking() && !finding.autofix).count();
        let mut parts = vec![match (files, self.written) {
            (0, _) => "No changes".to_owned(),
            (_, true) => format!("Wrote {}", count(files, "file")),
            (_, false) => format!("Dry run: {} would change", count(files, "file")),
        }];
        let tally = |status: Status| {
            let number = plan.packages.iter().filter(|package| package.status() == status).count();
            (number > 0).then(|| format!("{} {}", count(number, "package"), status.name()))
        };
        let statuses = [Status::Ready, Status::Migrated, Status::Partial, Status::Held, Status::Unsupported];
        parts.push(match plan.packages.is_empty() {
            true if self.request.is_error_codes_only() => format!("{} searched", count(plan.files_read, "source file")),
            true => format!("no MCP SDK found in {}", count(plan.files_read, "source file")),
            false => statuses.into_iter().filter_map(tally).collect::<Vec<_>>().join(", "),
        });
        parts.extend((manual > 0).then(|| format!("{} to change by hand", count(manual, "site"))));
        parts.extend((!plan.problems.is_empty()).then(|| count(plan.problems.len(), "error")));
        let conclusion = match (plan.problems.is_empty(), manual, plan.packages.len() + files) {
            (false, ..) => Conclusion::Unsettled,
            (true, 0, 0) => Conclusion::Caution,
            (true, 0, _) => Conclusion::Clear,
            _ => Conclusion::Faulty,
        };
        (conclusion, parts.join("; "))
    }

    fn rule_outcomes(&self, plan: &Plan) -> Vec<RuleOutcome> {
        let has_unread =
            !plan.problems.is_empty() || plan.findings.iter().any(|finding| *finding.rule == SOURCE_UNREADABLE);
        let has_unsupported = plan.packages.iter().any(|package| package.status() == Status::Unsupported);
        let outcome = |rule: &&'static Rule| {
            let sites = plan.findings.iter().filter(|finding| finding.rule == *rule).count();
            let needs_sdk = ![&RESOURCE_NOT_FOUND_CODE, &ERROR_CODE_LEGACY_RANGE].contains(rule);
            let (outcome, reason) = match () {
                () if sites > 0 => (Outcome::Fail, count(sites, "site")),
                () if !self.request.selection.includes(rule) => {
                    (Outcome::Skipped, "left out by --only or --skip".into())
                }
                () if plan.ignored.iter().any(|finding| finding.rule == *rule) => {
                    (Outcome::Skipped, "comments set its sites aside".into())
                }
                () if self.request.options.pin => (Outcome::Skipped, "--pin looks at requirements only".into()),
                () if has_unread => (Outcome::Indeterminate, "not every file could be read".into()),
                () if needs_sdk && has_unsupported => {
                    (Outcome::Indeterminate, "an unsupported package was not examined".into())
                }
                () if needs_sdk && plan.packages.is_empty() => (Outcome::NotApplicable, "no MCP SDK was found".into()),
                () => (Outcome::Pass, "no site found in the source".into()),
            };
            RuleOutcome::new(rule, outcome, reason)
        };
        patch::rules::ALL.iter().chain(shared_rules::ALL).map(outcome).collect()
    }

    fn notes(&self, plan: &Plan, view: &View) -> Vec<String> {
        let mut notes = plan.notes.clone();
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
        if let Some(base) = view.foreign_base().filter(|_| !self.written && !plan.groups.is_empty()) {
            notes.push(format!("Paths start from {base}; run `git apply` there."));
        }
        notes
    }

    fn next_commands(&self, plan: &Plan, view: &View) -> Vec<String> {
        if plan.groups.is_empty() {
            return Vec::new();
        }
        let apply = (!self.written).then(|| "Apply the diff: run this command again with --write".to_owned());
        let moved: Vec<&Package> = plan
            .packages
            .iter()
            .filter(|package| matches!(package.status(), Status::Migrated | Status::Partial))
            .collect();
        if moved.is_empty() {
            return Vec::from_iter(apply);
        }
        let only = moved.first().filter(|_| moved.len() == 1);
        let words = only.and_then(|package| patch::start_command(self.workspace, package));
        let start = words.map_or("START_COMMAND".to_owned(), |words| {
            words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
        });
        let folder = only.map_or("PACKAGE".to_owned(), |package| {
            shell_word(
                &view.argument(self.workspace.file(&package.path).map_or(&package.path, |script| script.folder())),
            )
        });
        let cwd = if folder == "." { String::new() } else { format!(" --cwd {folder}") };
        match apply {
            Some(apply) => vec![format!("Prove it on a copy: mcp-migrate verify --path {folder} -- {start}"), apply],
            None => {
                let has_history = repository_root(self.workspace.root()).is_some();
                let compare = format!("Compare it with the last commit: mcp-migrate verify --path {folder} -- {start}");
                let check = format!("Reinstall and build, then check it: mcp-migrate analyze{cwd} -- {start}");
                has_history.then_some(compare).into_iter().chain([check]).collect()
            }
        }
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
