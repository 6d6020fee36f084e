//! Finds the modules of a workspace, and those that have to move together.
//!
//! Go builds a module with the highest version that anything beside it requires. So the members of a
//! `go.work` are one group, and so are modules joined by a `replace` that names a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::sdk::{self, Sdk};
use crate::manifest::go::{ModFile, ModuleVersion};
use crate::syntax::Language;
use crate::workspace::{File, Workspace, paths};

/// A `go.mod` or a `go.work`.
pub(super) struct Manifest<'w> {
    pub(super) file: &'w File,
    /// Empty when the file could not be read.
    pub(super) content: ModFile,
    /// The folders of the modules that it builds with, in place of published ones.
    pub(super) linked: BTreeSet<String>,
    /// Where it could not be read, and the end of a sentence that starts "The file".
    pub(super) fault: Option<(Range<usize>, String)>,
}

pub(super) struct Module<'w> {
    pub(super) manifest: Manifest<'w>,
    /// Its Go files, without those of nested modules.
    pub(super) sources: Vec<&'w File>,
}

#[derive(Default)]
pub(super) struct Group<'w> {
    pub(super) modules: Vec<Module<'w>>,
    pub(super) works: Vec<Manifest<'w>>,
}

impl<'w> Manifest<'w> {
    fn read(file: &'w File) -> Self {
        let parse =
            |text| ModFile::parse(text).map_err(|error| (error.offset..error.offset, format!("is not valid: {error}")));
        let (content, fault) = match file.text().map_err(|why| (0..0, why.to_string())).and_then(parse) {
            Ok(content) => (content, None),
            Err(fault) => (ModFile::default(), Some(fault)),
        };
        let replaced = content.replaces.iter().filter_map(|replace| replace.folder());
        let folders = content.uses.iter().map(String::as_str).chain(replaced);
        let linked = folders.map(|folder| paths::join(file.folder(), &folder.replace('\\', "/"))).collect();
        Self { file, content, linked, fault }
    }

    pub(super) fn required(&self, sdk: &Sdk) -> Option<ModuleVersion> {
        self.content.requirements(sdk.module).filter_map(|it| ModuleVersion::parse(&it.version.text)).max()
    }

    fn concerns_mcp(&self) -> bool {
        let mut known = sdk::ALL.iter().map(|sdk| sdk.module).chain(sdk::OTHER_LIBRARIES.iter().copied());
        self.file.text().is_err() || known.any(|module| self.file.contains(module))
    }
}

impl<'w> Module<'w> {
    pub(super) fn folder(&self) -> &'w str {
        self.manifest.file.folder()
    }

    /// Its own import path.
    pub(super) fn path(&self) -> &str {
        self.manifest.content.module.as_ref().map_or(self.folder(), |module| &module.text)
    }

    /// Each file with the import path of its package.
    pub(super) fn sources_by_package(&self) -> impl Iterator<Item = (String, &'w File)> {
        let package = |file: &File| paths::join(self.path(), &paths::relative(self.folder(), file.folder()));
        self.sources.iter().map(move |file| (package(file), *file))
    }

    pub(super) fn imports(&self, module: &str) -> bool {
        let quoted = format!("\"{module}");
        self.sources.iter().any(|file| file.contains(&quoted))
    }
}

impl<'w> Group<'w> {
    /// The `go.work` files that use a module.
    pub(super) fn works_with(&self, module: &Module<'w>) -> impl Iterator<Item = &Manifest<'w>> {
        self.works.iter().filter(|work| work.linked.contains(module.folder()))
    }

    /// The module, and those that share a `go.work` with it.
    pub(super) fn built_with(&self, module: &Module<'w>) -> Vec<&Module<'w>> {
        let beside = |other: &Module<'w>| self.works_with(module).any(|work| work.linked.contains(other.folder()));
        self.modules.iter().filter(|other| other.folder() == module.folder() || beside(other)).collect()
    }

    /// The version of the SDK that a module is built with.
    pub(super) fn resolved(&self, module: &Module<'w>, sdk: &Sdk) -> Option<ModuleVersion> {
        self.built_with(module).into_iter().filter_map(|member| member.manifest.required(sdk)).max()
    }
}

/// The groups in which some module requires an MCP library.
pub(super) fn groups(workspace: &Workspace) -> Vec<Group<'_>> {
    let named = |name| workspace.files().iter().filter(move |file| file.name() == name).map(Manifest::read);
    let manifests: Vec<Manifest<'_>> = named("go.mod").chain(named("go.work")).collect();
    let is_module = |manifest: &Manifest<'_>| manifest.file.name() == "go.mod";
    let modules = manifests.iter().enumerate().filter(|(_, manifest)| is_module(manifest));
    let by_folder: BTreeMap<&str, usize> = modules.map(|(index, manifest)| (manifest.file.folder(), index)).collect();

    let leaders = link(&manifests, &by_folder);
    let mut groups: BTreeMap<usize, Group<'_>> = BTreeMap::new();
    for (manifest, leader) in manifests.iter().zip(&leaders) {
        if is_module(manifest) && manifest.concerns_mcp() {
            groups.entry(*leader).or_default();
        }
    }
    for (manifest, leader) in manifests.into_iter().zip(leaders) {
        match groups.get_mut(&leader) {
            Some(group) if is_module(&manifest) => {
                let sources = sources(workspace, manifest.file.folder(), &by_folder);
                group.modules.push(Module { manifest, sources });
            }
            Some(group) => group.works.push(manifest),
            None => {}
        }
    }
    groups.into_values().collect()
}

/// For each manifest, the index of the first one that it is linked to, however indirectly.
fn link(manifests: &[Manifest<'_>], by_folder: &BTreeMap<&str, usize>) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..manifests.len()).collect();
    let leader = |parents: &[usize], index| {
        std::iter::successors(Some(index), |&at: &usize| Some(parents[at]).filter(|&up| up != at))
            .last()
            .unwrap_or(index)
    };
    for (index, manifest) in manifests.iter().enumerate() {
        let mut linked: Vec<usize> =
            manifest.linked.iter().filter_map(|it| by_folder.get(it.as_str()).copied()).collect();
        if manifest.fault.is_some() && manifest.file.name() == "go.work" {
            // Its members are unknown, and any module below it may be one.
            linked.extend(
                by_folder.iter().filter(|(it, _)| paths::is_within(it, manifest.file.folder())).map(|(_, at)| at),
            );
        }
        for other in linked {
            let (a, b) = (leader(&parents, index), leader(&parents, other));
            parents[a.max(b)] = a.min(b);
        }
    }
    (0..manifests.len()).map(|index| leader(&parents, index)).collect()
}

fn sources<'w>(workspace: &'w Workspace, folder: &str, modules: &BTreeMap<&str, usize>) -> Vec<&'w File> {
    let is_own = |file: &&File| {
        let below = paths::relative(folder, file.path());
        // The `go` command passes over these.
        let ignored = below.split('/').any(|part| part == "testdata" || part.starts_with(['.', '_']));
        !ignored && paths::ancestors(file.folder()).find(|folder| modules.contains_key(folder)) == Some(folder)
    };
    workspace.files_under(folder).iter().filter(|file| file.language() == Some(Language::Go)).filter(is_own).collect()
}
