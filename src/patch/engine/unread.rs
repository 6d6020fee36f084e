//! Holds a unit that depends on something which was not read, since that could still need the old SDK.

use std::collections::BTreeSet;

use crate::finding::{Finding, Location};
use crate::lang::imports::{Import, imports};
use crate::lang::typescript::specifiers;
use crate::manifest::python::Format;
use crate::manifest::{Reference, references};
use crate::patch::model::rules::SOURCE_UNREADABLE;
use crate::patch::model::{Draft, Ecosystem, Package, unreadable};
use crate::syntax::Language;
use crate::workspace::{File, Workspace, paths};

const MAKE_READABLE: &str = "Make it readable. If it is no part of the package, list it in an `.ignore` file.";
const WIDEN_THE_RUN: &str = "Run `patch` on a folder that holds both, so that they move together.";

/// Only a unit that is about to change can be broken by what it does not see.
pub(super) fn hold_dependents(workspace: &Workspace, draft: &mut Draft) {
    if !draft.has_edits() {
        return;
    }
    let findings: Vec<Finding> = draft.packages.iter().flat_map(|package| unread_parts(workspace, package)).collect();
    for finding in findings {
        draft.hold(finding);
    }
}

fn unread_parts(workspace: &Workspace, package: &Package) -> Vec<Finding> {
    let is_own_folder = |folder: &str| paths::is_within(&package.path, workspace.package_folder_at(folder));
    let is_foreign =
        |language: Option<Language>| language.is_some_and(|found| Ecosystem::of_language(found) != package.ecosystem);
    let mut findings = Vec::new();
    for unread in workspace.unread() {
        let is_inside = paths::is_within(&unread.path, &package.path) && is_own_folder(paths::parent(&unread.path));
        if is_inside && !is_foreign(Language::of_path(&unread.path)) {
            let message = format!("`{}` {}, and may use the old SDK.", paths::file_name(&unread.path), unread.why);
            let at = Location::of_file(unread.path.clone());
            findings.push(Finding::in_source(&SOURCE_UNREADABLE, at, message).remediation(MAKE_READABLE));
        }
    }
    let mut outside = Outside { workspace, ecosystem: package.ecosystem, seen: BTreeSet::new() };
    let folders = workspace.files_under(&package.path).chunk_by(|one, next| one.folder() == next.folder());
    let files = folders.filter(|files| is_own_folder(files[0].folder())).flatten().chain(workspace.file(&package.path));
    for file in files.filter(|file| !is_foreign(file.language())) {
        // This is cheap, because a file that cannot be read counts as one that mentions MCP.
        if file.language().is_some()
            && file.mentions_mcp()
            && let Err(why) = file.text()
        {
            findings.push(unreadable(file, &why));
        }
        findings.extend(outside.reached_from(file));
    }
    findings
}

/// Follows the paths that lead out of the listed files.
struct Outside<'w> {
    workspace: &'w Workspace,
    ecosystem: Ecosystem,
    seen: BTreeSet<String>,
}

impl Outside<'_> {
    /// A finding at the first reference in `file` that leads to the SDK, or to something unreadable.
    fn reached_from(&mut self, file: &File) -> Option<Finding> {
        let (written, why) = self.references_of(file).into_iter().find_map(|reference| {
            let why = self.follow(file.folder(), &reference)?;
            Some((reference.path().to_owned(), why))
        })?;
        let start = file.text().ok()?.find(&written).unwrap_or_default();
        let message = format!("This leads outside the files that were searched, to {why}.");
        let finding = Finding::in_source(&SOURCE_UNREADABLE, file.location(start..start + written.len()), message);
        Some(finding.remediation(WIDEN_THE_RUN))
    }

    fn references_of(&self, file: &File) -> Vec<Reference> {
        if !file.language().is_some_and(Language::is_script) {
            return references(self.ecosystem.name(), file.path(), || file.text().unwrap_or_default());
        }
        let imported = specifiers(file.text().unwrap_or_default()).map(|(_, specifier)| specifier);
        imported.filter(|path| path.starts_with('.')).map(|path| Reference::Source(path.to_owned())).collect()
    }

    /// What stands in the way, however far behind the reference it lies.
    fn follow(&mut self, folder: &str, first: &Reference) -> Option<String> {
        let mut pending = vec![(folder.to_owned(), first.clone())];
        while let Some((folder, reference)) = pending.pop() {
            let path = paths::join(&folder, reference.path());
            let is_requirements = matches!(reference, Reference::Requirements(_));
            if is_requirements && reference.path().contains("://") {
                return Some("a file at a URL, which is not fetched".to_owned());
            }
            // Unlisted source inside the project is generated or vendored, and is rebuilt after the change.
            let is_covered =
                if is_requirements { self.workspace.file(&path).is_some() } else { paths::is_inside_root(&path) };
            if is_covered || !self.seen.insert(path.clone()) {
                continue;
            }
            let Some(files) = self.files_at(&path) else {
                return Some(format!("`{path}`, which cannot be listed in full"));
            };
            for file in files {
                let Ok(text) = file.text() else { return Some(format!("`{}`, which cannot be read", file.path())) };
                let (uses_sdk, further) = if is_requirements {
                    (requires_sdk(text), references("pypi", "requirements.txt", || text))
                } else {
                    (self.imports_sdk(&file), self.references_of(&file))
                };
                if uses_sdk {
                    return Some(format!("`{}`, which uses the SDK too", file.path()));
                }
                pending.extend(further.into_iter().map(|reference| (file.folder().to_owned(), reference)));
            }
        }
        None
    }

    /// An import may leave out the file's extension, or give that of its compiled form.
    fn files_at(&self, path: &str) -> Option<Vec<File>> {
        let mut files = self.workspace.unlisted(path)?;
        if self.ecosystem == Ecosystem::Npm {
            let stem = [".js", ".mjs", ".cjs", ".jsx"].iter().find_map(|end| path.strip_suffix(end)).unwrap_or(path);
            for extension in ["ts", "tsx", "mts", "cts", "js", "jsx"] {
                files.extend(self.workspace.unlisted(&format!("{stem}.{extension}"))?);
            }
        }
        Some(files)
    }

    fn imports_sdk(&self, file: &File) -> bool {
        if file.language().map(Ecosystem::of_language) != Some(self.ecosystem) || !file.mentions_mcp() {
            return false;
        }
        let (Ok(tree), Ok(text)) = (file.parse(), file.text()) else { return true };
        // Only in TypeScript does an import tell the old SDK from the new.
        let is_old = |import: &Import<'_>| match self.ecosystem {
            Ecosystem::Npm => import.is_from(&["@modelcontextprotocol/sdk"]),
            _ => import.is_sdk(),
        };
        imports(tree.root_node(), text).iter().any(is_old)
    }
}

fn requires_sdk(requirements: &str) -> bool {
    let manifest = Format::Requirements.read(requirements).unwrap_or_default();
    manifest.requirements.iter().any(|requirement| matches!(requirement.name.text.as_str(), "mcp" | "fastmcp"))
}
