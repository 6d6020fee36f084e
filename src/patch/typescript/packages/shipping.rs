//! Makes sure that a generated helper module is published and deployed with the package.

use globset::Glob;

use super::project::{Member, Project};
use super::surroundings;
use crate::edit::Edit;
use crate::finding::Finding;
use crate::manifest::npm::replace_in_list;
use crate::patch::model::Draft;
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::workspace::{File, paths};

/// Adds each helper to a `files` list that names the sources, or their compiled form, one by one.
pub(super) fn list_helpers<'w>(member: &Member<'w>, helpers: &[String], draft: &mut Draft) -> Option<()> {
    let (file, manifest) = member.manifest.as_ref()?;
    let list = manifest.root.get("files")?.items();
    let patterns: Vec<&str> =
        list.iter().filter_map(|item| item.text()).filter(|entry| !entry.starts_with('!')).collect();
    // npm always packs these.
    let bins = manifest
        .root
        .get("bin")
        .into_iter()
        .flat_map(|bin| bin.entries().iter().map(|entry| &entry.value).chain([bin]));
    let entries: Vec<&str> = bins.chain(manifest.root.get("main")).filter_map(|item| item.text()).collect();
    let is_packed = |path: &str| patterns.iter().chain(&entries).any(|pattern| covers(pattern, path));
    let from_package = |path: &str| paths::relative(member.folder, path);
    let is_compiled = has_tsc_build(member);
    let mut missing = Vec::new();
    for helper in helpers.iter().map(|helper| from_package(helper)) {
        let beside = |source: &&&File| {
            source.mentions_mcp() && paths::is_within(&from_package(source.path()), paths::parent(&helper))
        };
        for source in member.sources.iter().filter(beside).map(|source| from_package(source.path())) {
            let compiled = || compiled_beside(&source, &helper, patterns.iter().chain(&entries).copied());
            let shipped = if is_packed(&source) { Some(helper.clone()) } else { compiled().filter(|_| is_compiled) };
            missing.extend(shipped.filter(|path| !is_packed(path) && !missing.contains(path)));
        }
    }
    if missing.is_empty() {
        return None;
    }
    let last = list.last()?;
    let values: Vec<&str> = last.text().into_iter().chain(missing.iter().map(String::as_str)).collect();
    draft.edit(file.path(), [replace_in_list(file.text().ok()?, last, &values)]);
    Some(())
}

fn covers(pattern: &str, path: &str) -> bool {
    let pattern = paths::join("", pattern);
    let glob = Glob::new(&pattern).ok().map(|glob| glob.compile_matcher());
    paths::ancestors(path).any(|part| part == pattern || glob.as_ref().is_some_and(|glob| glob.is_match(part)))
}

/// A bundler puts the helper inside its one output; `tsc` writes a file for it.
fn has_tsc_build(member: &Member) -> bool {
    let build = member.manifest().and_then(|manifest| manifest.text_at(&["scripts", "build"])).unwrap_or_default();
    build.split("&&").any(|step| step.split_whitespace().any(|word| word == "tsc") && !step.contains("--noEmit"))
}

/// Where the helper's output goes, if the output of `source` is among `listed`.
fn compiled_beside<'l>(source: &str, helper: &str, mut listed: impl Iterator<Item = &'l str>) -> Option<String> {
    let output = |path: &str| Some(format!("{}js", paths::relative(paths::parent(helper), path).strip_suffix("ts")?));
    let ending = format!("/{}", output(source)?);
    let folder = listed.find_map(|path| path.strip_suffix(&ending))?;
    Some(paths::join(folder, &output(helper)?))
}

/// Adds each helper to a Dockerfile that copies the sources beside it by name.
pub(super) fn copy_helpers<'w>(project: &Project<'w>, member: usize, helpers: &[String], draft: &mut Draft) {
    let is_image = |file: &&File| file.name().to_ascii_lowercase().contains("dockerfile");
    for file in surroundings::own_files(project, member).filter(is_image) {
        for helper in helpers {
            // The build's context may be the package's folder, or one above it.
            let may_import_it = |word: &str| {
                let contexts = paths::ancestors(project.members[member].folder);
                let mut found = contexts.filter_map(|context| project.workspace.file(&paths::join(context, word)));
                found.any(|entry| {
                    entry.language().is_some()
                        && entry.folder() == paths::parent(helper)
                        && entry.contains("@modelcontextprotocol/")
                })
            };
            let mut start = 0;
            for line in file.text().unwrap_or_default().split_inclusive('\n') {
                add_to_copy(file, (start, line), paths::file_name(helper), may_import_it, draft);
                start += line.len();
            }
        }
    }
}

fn add_to_copy(
    file: &File,
    (start, line): (usize, &str),
    helper: &str,
    may_import_it: impl Fn(&str) -> bool,
    draft: &mut Draft,
) -> Option<()> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let ["COPY", sources @ .., target] = &words[..] else { return None };
    let source = sources.iter().find(|source| may_import_it(source))?;
    let end = start + line.find(source)? + source.len();
    if target.ends_with(['/', '.']) {
        let folder = source.strip_suffix(paths::file_name(source))?;
        // Several sources need a target that ends in a slash.
        let slash = target.ends_with('.').then(|| Edit::insert(start + line.trim_end().len(), "/"));
        draft.edit(file.path(), slash.into_iter().chain([Edit::insert(end, format!(" {folder}{helper}"))]));
    } else if paths::file_name(target) == paths::file_name(source) && !line.contains('\\') {
        let copy = line.trim_end().replace(paths::file_name(source), helper);
        draft.edit(file.path(), [Edit::insert(start + line.trim_end().len(), format!("\n{copy}"))]);
    } else {
        let message = format!("The image copies `{source}` by name, and would lack `{helper}`, which is new.");
        let finding = Finding::in_source(&SDK_API_CHANGED, file.location(start..end), message);
        draft.report(finding.remediation("Copy the new file into the image too, before you build it again."));
    }
    Some(())
}

/// The folders of scripts and examples that a `files` list leaves out, and that nothing runs in production.
pub(super) fn unshipped(member: &Member) -> Vec<String> {
    let Some((_, manifest)) = &member.manifest else { return Vec::new() };
    let Some(list) = manifest.root.get("files") else { return Vec::new() };
    let scripts = ["start", "preinstall", "install", "postinstall"].map(|name| manifest.text_at(&["scripts", name]));
    let bins = manifest
        .root
        .get("bin")
        .into_iter()
        .flat_map(|bin| bin.entries().iter().map(|entry| &entry.value).chain([bin]));
    let named: Vec<&str> =
        list.items().iter().chain(bins).filter_map(|item| item.text()).chain(scripts.into_iter().flatten()).collect();
    let is_left_out =
        |folder: &&str| !named.iter().any(|text| text.contains(folder) || text.starts_with('*') || *text == ".");
    let folders = ["scripts", "examples", "example", "evals", "bench", "benchmarks"].into_iter().filter(is_left_out);
    folders.map(|folder| paths::join(member.folder, folder)).collect()
}
