//! The edits of requirements that go with those of the source.

use super::floors;
use super::package::{Declared, ManifestFile, PythonPackage, finding, imports_any, is_test};
use crate::edit::Edit;
use crate::finding::{Finding, Rule};
use crate::manifest::python::{Format, Requirement, Role, Version, Versions};
use crate::patch::model::Draft;
use crate::patch::model::rules::{DEPENDENCY_BLOCKS_UPGRADE, RUNTIME_TOO_OLD, SDK_OUTDATED, SDK_RANGE_OPEN};
use crate::patch::python::sdk::{Dropped, Sdk};
use crate::workspace::File;

pub(crate) const PYTHON_FLOOR: Version = Version::new(3, 10);

fn fix(draft: &mut Draft, rule: &'static Rule, file: &File, edit: Edit, message: String) {
    draft.fix(finding(rule, file, edit.range.clone(), message), [edit]);
}

pub(crate) fn outdated(sdk: Sdk, (manifest, requirement): Declared) -> Finding {
    let message = format!("`{}` speaks 2026-07-28 from version {}.", sdk.name(), sdk.first_modern());
    finding(&SDK_OUTDATED, manifest.file, requirement.name.span.clone(), message)
}

/// Raises each requirement on the `moving` SDKs, and makes room for them. `extra` is what the new code imports.
pub(crate) fn raise(
    package: &PythonPackage,
    moving: &[Sdk],
    extra: &[(&str, &str)],
    range: &dyn Fn(Sdk) -> String,
    draft: &mut Draft,
) {
    for &sdk in moving {
        for (manifest, requirement) in package.declarations(sdk) {
            if requirement.versions.is_some_and(|range| range.low < sdk.floor()) {
                draft.fix(outdated(sdk, (manifest, requirement)), [requirement.with_range(&range(sdk))]);
                warn_of_tests(package, requirement, draft);
            }
        }
    }
    let anchors = anchors(package, moving);
    let needs_floor = anchors.iter().any(|(_, sdk)| sdk.role == Role::Runtime && !sdk.depends_on_python);
    floors::raise(package, moving, draft);
    for manifest in package.manifests.iter().filter(|_| needs_floor) {
        raise_python(manifest, draft);
    }
    let shipped = dropped(package, moving, false);
    for (name, range) in extra.iter().copied().chain(shipped.iter().copied()) {
        for &anchor in &anchors {
            declare(package, anchor, name, range, draft);
        }
    }
    for needed in dropped(package, moving, true).into_iter().filter(|needed| !shipped.contains(needed)) {
        declare_for_tests(package, needed, draft);
    }
}

/// What only tests import goes beside their runner.
fn declare_for_tests(package: &PythonPackage, (name, range): (&str, &str), draft: &mut Draft) {
    if package.requirements().any(|(_, found)| is_same_distribution(&found.name.text, name)) {
        return;
    }
    let is_runner = |(_, found): &Declared| found.name.text == "pytest" && found.role <= Role::Development;
    let runners: Vec<Declared> = package.requirements().filter(is_runner).collect();
    if runners.is_empty() {
        draft.note(format!("The tests import `{name}`, which was only installed along with the old SDK."));
    }
    runners.into_iter().for_each(|runner| declare(package, runner, name, range, draft));
}

/// `dotenv` is a distribution that only installs `python-dotenv`.
fn is_same_distribution(declared: &str, name: &str) -> bool {
    declared == name || name.strip_prefix("python-") == Some(declared)
}

/// A test may check that the old requirement is still there.
fn warn_of_tests(package: &PythonPackage, requirement: &Requirement, draft: &mut Draft) {
    if requirement.range.text.is_empty() {
        return;
    }
    let old = format!("{}{}", requirement.name.text, requirement.range.text);
    let quoted = format!("\"{}\"", requirement.name.text);
    for file in
        package.sources.iter().filter(|file| is_test(file.path(), package.path) && !file.contains("# /// script"))
    {
        // One that compares versions has only the name, in quotes.
        let sign = if file.contains(".specifier") && !file.contains(&old) { &quoted } else { &old };
        if let Some(start) = file.text().ok().and_then(|text| text.find(sign)) {
            let found = finding(&SDK_OUTDATED, file, start..start + sign.len(), "This test names the old requirement.");
            draft.warn(found.remediation("Update this test."));
        }
    }
}

/// For each manifest that installs an SDK, the requirement that new ones are put beside.
fn anchors<'p, 'w>(package: &'p PythonPackage<'w>, moving: &[Sdk]) -> Vec<Declared<'p, 'w>> {
    let mut found: Vec<Declared> = moving.iter().flat_map(|&sdk| package.declarations(sdk)).collect();
    let strongest = found.iter().map(|(_, requirement)| requirement.role).min().filter(|role| *role < Role::Constraint);
    found.retain(|(_, requirement)| Some(requirement.role) == strongest);
    found.sort_by_key(|(manifest, _)| manifest.file.path());
    found.dedup_by_key(|(manifest, _)| manifest.file.path());
    found
}

/// What the tests or the other sources import, and only the old SDK installed.
fn dropped(package: &PythonPackage, moving: &[Sdk], by_tests: bool) -> Vec<(&'static str, &'static str)> {
    let Some(&top) = moving.iter().find(|&&sdk| package.declaration(sdk).is_some()) else { return Vec::new() };
    let has_cli = package.declarations(Sdk::Mcp).any(|(_, requirement)| requirement.has_extra("cli"));
    let is_lost = |it: &&Dropped| !(it.import == "dotenv" && has_cli);
    let candidates: Vec<&Dropped> = top.facts().dropped.iter().filter(is_lost).collect();
    let sources = package.sources.iter().filter(|file| is_test(file.path(), package.path) == by_tests);
    let imports: Vec<&str> = candidates.iter().map(|it| it.import.as_str()).collect();
    let users: Vec<&&File> = sources.filter(|file| imports_any(file, &imports)).collect();
    let is_imported = |it: &&Dropped| users.iter().any(|file| imports_any(file, &[&it.import]));
    candidates.into_iter().filter(is_imported).map(|it| (it.name.as_str(), it.range.as_str())).collect()
}

fn declare<'w>(
    package: &PythonPackage<'w>,
    (manifest, anchor): Declared<'_, 'w>,
    name: &str,
    range: &str,
    draft: &mut Draft,
) {
    let installs_with = |other: &ManifestFile| {
        let includes = |from: &ManifestFile, to: &ManifestFile| {
            from.manifest.includes.iter().any(|(path, _)| path.ends_with(to.file.name()))
        };
        std::ptr::eq(other.file, manifest.file)
            || (manifest.format == Format::Requirements && includes(manifest, other))
    };
    let is_it = |found: &Requirement| is_same_distribution(&found.name.text, name);
    let mut declared = package.requirements().filter(|(other, found)| installs_with(other) && is_it(found));
    let is_extra = name == "fastmcp-tasks" && anchor.name.text == "fastmcp" && anchor.has_extra("tasks");
    if is_extra || declared.any(|(_, found)| found.role <= anchor.role) {
        return;
    }
    let at = anchor.name.span.clone();
    let Some(edit) = manifest.file.text().ok().and_then(|text| anchor.neighbour(text, name, range)) else {
        let message = format!("The source needs `{name}`, which cannot be declared in this form.");
        let remedy = format!("Add `{name}{range}` to the dependencies, then run `patch` again.");
        draft.hold(finding(&DEPENDENCY_BLOCKS_UPGRADE, manifest.file, at, message).remediation(remedy));
        return;
    };
    let message = format!("The source imports `{name}`, which was only installed along with the SDK.");
    draft.fix(finding(&SDK_OUTDATED, manifest.file, at, message), [edit]);
}

fn raise_python<'w>(manifest: &ManifestFile<'w>, draft: &mut Draft) {
    let Some(python) = &manifest.manifest.python else { return };
    let Some(range) = Versions::parse(&python.text).filter(|range| range.low < PYTHON_FLOOR) else { return };
    let message = format!("The new SDK needs Python {PYTHON_FLOOR} or later.");
    if !range.reaches(PYTHON_FLOOR) {
        let blocked = finding(&DEPENDENCY_BLOCKS_UPGRADE, manifest.file, python.span.clone(), message);
        draft.hold(blocked);
        return;
    }
    let new = match range.high {
        _ if python.text.starts_with('^') => format!("^{PYTHON_FLOOR}"),
        Some(high) => format!(">={PYTHON_FLOOR},<{high}"),
        None => format!(">={PYTHON_FLOOR}"),
    };
    fix(draft, &RUNTIME_TOO_OLD, manifest.file, Edit::replace(python.span.clone(), new), message);
}

/// Caps each requirement on `sdk` that would install `major` or later. Returns whether there was one.
pub(crate) fn cap<'w>(package: &PythonPackage<'w>, sdk: Sdk, major: u64, draft: &mut Draft) -> bool {
    let limit = Version::new(major, 0);
    let is_open = |(_, found): &Declared| found.versions.is_some_and(|range| range.low < limit && range.reaches(limit));
    let open: Vec<Declared> = package.declarations(sdk).filter(is_open).collect();
    for (manifest, requirement) in &open {
        let message = format!("A fresh install can bring `{}` {major}, which this source does not run on.", sdk.name());
        fix(draft, &SDK_RANGE_OPEN, manifest.file, requirement.capped_below(major), message);
    }
    !open.is_empty()
}
