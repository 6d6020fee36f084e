//! Finds the modules of a workspace, and those that have to move together.
//!
//! Go builds a module with the highest version that anything beside it requires. So the members of a
//! `go.work` are one group, and so are modules joined by a `replace` that names a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::manifest::go::{ModFile, ModuleVersion};
use crate::patch::go::sdk::{self, Sdk};
use crate::patch::model::Partition;
use crate::syntax::Language;
use crate::workspace::{File, Workspace, paths};

/// A `go.mod` or a `go.work`.
pub(crate) struct Manifest<'w> {
    pub(crate) file: &'w File,
    /// Empty when the file could not be read.
    pub(crate) content: ModFile,
    /// The folders of the modules that it builds with, in place of published ones.
    pub(crate) linked: BTreeSet<String>,
    /// Where it could not be read, and the end of a sentence that starts "The file".
    pub(crate) fault: Option<(Range<usize>, String)>,
}

pub(crate) struct Module<'w> {
    pub(crate) manifest: Manifest<'w>,
    /// Its Go files, without those of nested modules.
    pub(crate) sources: Vec<&'w File>,
}

pub(crate) struct Group<'w> {
    pub(crate) modules: Vec<Module<'w>>,
    pub(crate) works: Vec<Manifest<'w>>,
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

    pub(crate) fn required(&self, sdk: &Sdk) -> Option<ModuleVersion> {
        self.content.requirements(&sdk.module).filter_map(|it| ModuleVersion::parse(&it.version.text)).max()
    }

    fn concerns_mcp(&self) -> bool {
        let mut known = sdk::all().map(|sdk| &sdk.module).into_iter().chain(&sdk::OTHER_LIBRARIES.modules);
        self.file.text().is_err() || known.any(|module| self.file.contains(module))
    }
}

impl<'w> Module<'w> {
    pub(crate) fn folder(&self) -> &'w str {
        self.manifest.file.folder()
    }

    /// Its own import path.
    pub(crate) fn path(&self) -> &str {
        self.manifest.content.module.as_ref().map_or(self.folder(), |module| &module.text)
    }

    /// Each file with the import path of its package.
    pub(crate) fn sources_by_package(&self) -> impl Iterator<Item = (String, &'w File)> {
        let package = |file: &File| paths::join(self.path(), &paths::relative(self.folder(), file.folder()));
        self.sources.iter().map(move |file| (package(file), *file))
    }

    pub(crate) fn imports(&self, module: &str) -> bool {
        let quoted = format!("\"{module}");
        self.sources.iter().any(|file| file.contains(&quoted))
    }
}

impl<'w> Group<'w> {
    /// The `go.work` files that use a module.
    pub(crate) fn works_with(&self, module: &Module<'w>) -> impl Iterator<Item = &Manifest<'w>> {
        self.works.iter().filter(|work| work.linked.contains(module.folder()))
    }

    /// The module, and those that share a `go.work` with it.
    pub(crate) fn built_with(&self, module: &Module<'w>) -> Vec<&Module<'w>> {
        let beside = |other: &Module<'w>| self.works_with(module).any(|work| work.linked.contains(other.folder()));
        self.modules.iter().filter(|other| other.folder() == module.folder() || beside(other)).collect()
    }

    /// The version of the SDK that a module is built with.
    pub(crate) fn resolved(&self, module: &Module<'w>, sdk: &Sdk) -> Option<ModuleVersion> {
        self.built_with(module).into_iter().filter_map(|member| member.manifest.required(sdk)).max()
    }
}

/// The groups in which some module requires an MCP library.
pub(crate) fn groups<'w>(workspace: &'w Workspace) -> Vec<Group<'w>> {
    let named = |name| workspace.files().iter().filter(move |file| file.name() == name).map(Manifest::read);
    let manifests: Vec<Manifest<'_>> = named("go.mod").chain(named("go.work")).collect();
    let is_module = |manifest: &Manifest<'_>| manifest.file.name() == "go.mod";
    let modules = manifests.iter().enumerate().filter(|(_, manifest)| is_module(manifest));
    let by_folder: BTreeMap<&str, usize> = modules.map(|(index, manifest)| (manifest.file.folder(), index)).collect();

    let mut groups = Vec::new();
    for linked in link(&manifests, &by_folder).groups(manifests.into_iter().enumerate()) {
        let (modules, works): (Vec<_>, Vec<_>) = linked.into_iter().partition(is_module);
        if modules.iter().any(Manifest::concerns_mcp) {
            let with_sources = |manifest: Manifest<'w>| Module {
                sources: sources(workspace, manifest.file.folder(), &by_folder),
                manifest,
            };
            groups.push(Group { modules: modules.into_iter().map(with_sources).collect(), works });
        }
    }
    groups
}

/// Joins the index of each manifest with those of the modules that it builds with.
fn link(manifests: &[Manifest<'_>], by_folder: &BTreeMap<&str, usize>) -> Partition {
    let mut partition = Partition::default();
    for (index, manifest) in manifests.iter().enumerate() {
        for other in manifest.linked.iter().filter_map(|folder| by_folder.get(folder.as_str())) {
            partition.join(index, *other);
        }
        // The members of a `go.work` that cannot be read are unknown, and any module below it may be one.
        if manifest.fault.is_some() && manifest.file.name() == "go.work" {
            for (_, other) in by_folder.iter().filter(|(folder, _)| paths::is_within(folder, manifest.file.folder())) {
                partition.join(index, *other);
            }
        }
    }
    partition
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
