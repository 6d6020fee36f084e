//! Every JavaScript package in the workspace: its manifest, its sources, and which SDK they load.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::lang::typescript::specifiers;
use crate::manifest::npm::{Dependency, Invalid, Item, Lock, Manifest, Settings, Spec, Syntax, split_name};
use crate::patch::typescript::sdk::{self, OLD_SDK};
use crate::syntax::Language;
use crate::workspace::{File, Workspace, paths};

const YAML_SETTINGS: [&str; 2] = ["pnpm-workspace.yaml", ".yarnrc.yml"];

pub(super) struct Project<'w> {
    pub(super) workspace: &'w Workspace,
    /// A folder comes before the folders in it.
    pub(super) members: Vec<Member<'w>>,
    by_folder: BTreeMap<&'w str, usize>,
}

/// A folder with a manifest, or with sources that no manifest covers.
#[derive(Default)]
pub(super) struct Member<'w> {
    pub(super) folder: &'w str,
    pub(super) manifest: Option<(&'w File, Manifest)>,
    /// A manifest or settings file that could not be read.
    pub(super) fault: Option<(&'w File, Invalid)>,
    yaml: Vec<(&'w File, Item)>,
    pub(super) sources: Vec<&'w File>,
    /// The first import of an SDK package. One of the old SDK wins.
    pub(super) import: Option<Import<'w>>,
    /// The member at the root of its workspace, or itself.
    pub(super) root: usize,
    pub(super) lock: OnceLock<Option<Lock>>,
}

pub(super) struct Import<'w> {
    pub(super) file: &'w File,
    pub(super) offset: usize,
    pub(super) package: String,
    /// For a Deno `npm:` specifier, which is its own declaration.
    pub(super) inline_range: Option<String>,
}

/// A declaration, and the member whose manifest has it.
#[derive(Clone, Copy)]
pub(super) struct Declared<'p, 'w> {
    pub(super) member: usize,
    pub(super) file: &'w File,
    pub(super) dependency: &'p Dependency,
}

impl<'w> Member<'w> {
    fn read(workspace: &'w Workspace, folder: &'w str) -> Self {
        let mut member = Self { folder, ..Self::default() };
        let file = |name: &str| workspace.file(&paths::join(folder, name));
        for file in Manifest::FILE_NAMES.into_iter().filter_map(file) {
            let names_sdk =
                |manifest: &Manifest| manifest.dependencies.iter().any(|dependency| sdk::is_sdk(&dependency.name));
            match Manifest::parse(file.name(), file.text().unwrap_or_default()) {
                Ok(new) if member.manifest().is_none_or(|old| !names_sdk(old) && names_sdk(&new)) => {
                    member.manifest = Some((file, new));
                }
                Ok(_) => {}
                Err(invalid) => member.fault = Some((file, invalid)),
            }
        }
        for file in YAML_SETTINGS.into_iter().filter_map(file) {
            match Item::yaml(file.text().unwrap_or_default()) {
                Ok(item) => member.yaml.push((file, item)),
                Err(invalid) => member.fault = Some((file, invalid)),
            }
        }
        member
    }

    /// What the report calls it: a lone script goes by its own name.
    pub(super) fn path(&self) -> &'w str {
        match self.sources[..] {
            [script] if self.manifest.is_none() && self.fault.is_none() => script.path(),
            _ => self.folder,
        }
    }

    pub(super) fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref().map(|(_, manifest)| manifest)
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.manifest()?.text_at(&["name"])
    }

    pub(super) fn dependencies(&self) -> &[Dependency] {
        self.manifest().map_or(&[], |manifest| &manifest.dependencies)
    }

    pub(super) fn declares_sdk(&self) -> bool {
        self.dependencies().iter().any(|dependency| sdk::is_sdk(&dependency.name))
    }

    /// The files in which this folder may configure a workspace.
    pub(super) fn settings(&self) -> impl Iterator<Item = (&'w File, Settings<'_>, Syntax)> {
        let yaml = self.yaml.iter().map(|(file, item)| (*file, Settings(item), Syntax::Yaml));
        yaml.chain(self.manifest.iter().map(|(file, manifest)| (*file, Settings(&manifest.root), Syntax::Json)))
    }
}

impl<'w> Project<'w> {
    pub(super) fn read(workspace: &'w Workspace) -> Self {
        let marks_folder =
            |file: &&File| Manifest::FILE_NAMES.contains(&file.name()) || file.name() == YAML_SETTINGS[0];
        let mut members: BTreeMap<&str, Member> = BTreeMap::new();
        for file in workspace.files().iter().filter(marks_folder) {
            members.entry(file.folder()).or_insert_with(|| Member::read(workspace, file.folder()));
        }
        let is_script = |file: &&File| matches!(file.language(), Some(Language::TypeScript | Language::Tsx));
        let mut loose = Vec::new();
        for file in workspace.files().iter().filter(is_script) {
            let owner = paths::ancestors(file.folder()).find(|folder| members.contains_key(folder));
            owner.and_then(|folder| members.get_mut(folder)).map_or(&mut loose, |entry| &mut entry.sources).push(file);
        }
        adopt(loose, &mut members);
        let by_folder = members.keys().enumerate().map(|(index, folder)| (*folder, index)).collect();
        let mut project = Self { workspace, members: members.into_values().collect(), by_folder };
        for index in 0..project.members.len() {
            project.members[index].root = project.find_root(index);
            project.members[index].import = project.find_import(index);
        }
        project
    }

    /// The member that a path belongs to, then each member above that: where Node looks for a package.
    pub(super) fn owners(&self, path: &str) -> impl Iterator<Item = usize> {
        paths::ancestors(path).filter_map(|folder| self.by_folder.get(folder).copied())
    }

    /// The nearest declaration that passes `test`, in the member's manifest or one above it.
    pub(super) fn declared(&self, member: usize, test: impl Fn(&Dependency) -> bool) -> Option<Declared<'_, 'w>> {
        self.owners(self.members[member].folder).find_map(|member| {
            let (file, manifest) = self.members[member].manifest.as_ref()?;
            Some(Declared { member, file, dependency: manifest.dependencies.iter().find(|entry| test(entry))? })
        })
    }

    /// The declaration of the SDK that the member uses: the old one, else the package that it imports.
    pub(super) fn sdk_of(&self, member: usize) -> Option<Declared<'_, 'w>> {
        let own = |name: &str| {
            self.declared(member, |dependency| dependency.name == name).filter(|found| found.member == member)
        };
        match &self.members[member].import {
            Some(import) if import.inline_range.is_some() => None,
            Some(import) if import.package == OLD_SDK => self.declared(member, |dependency| dependency.name == OLD_SDK),
            Some(import) => {
                own(sdk::SERVER).or_else(|| self.declared(member, |dependency| dependency.name == import.package))
            }
            None => own(OLD_SDK).or_else(|| own(sdk::SERVER)),
        }
    }

    /// The names under which the member can import the old SDK.
    pub(super) fn old_sdk_names(&self, member: usize) -> Vec<&str> {
        let visible = self.owners(self.members[member].folder).flat_map(|owner| self.members[owner].dependencies());
        let aliases = visible
            .filter(|dependency| dependency.name == OLD_SDK)
            .map(|dependency| dependency.key.trim_end_matches('/'));
        std::iter::once(OLD_SDK).chain(aliases.filter(|alias| *alias != OLD_SDK)).collect()
    }

    fn find_root(&self, member: usize) -> usize {
        let folder = self.members[member].folder;
        let includes = |outer: &usize| {
            let outer = &self.members[*outer];
            outer.settings().any(|(_, settings, _)| settings.includes(&paths::relative(outer.folder, folder)))
        };
        self.owners(folder).skip(1).find(includes).unwrap_or(member)
    }

    fn find_import(&self, member: usize) -> Option<Import<'w>> {
        let aliases = &self.old_sdk_names(member)[1..];
        let may_import = |file: &&&File| {
            (file.mentions_mcp() && file.contains("@modelcontextprotocol/"))
                || aliases.iter().any(|entry| file.contains(entry))
        };
        let mut first = None;
        for file in self.members[member].sources.iter().filter(may_import) {
            for (offset, specifier) in specifiers(file.text().unwrap_or_default()) {
                let (package, spec) = match split_name(specifier).0 {
                    _ if specifier.starts_with("npm:") => Spec::parse("", specifier),
                    name => (if aliases.contains(&name) { OLD_SDK } else { name }.to_owned(), Spec::Elsewhere),
                };
                let import = Import { file, offset, package, inline_range: spec.range().map(str::to_owned) };
                if import.package == OLD_SDK {
                    return Some(import);
                }
                first = first.or(sdk::is_sdk(&import.package).then_some(import));
            }
        }
        first
    }
}

/// Makes a member of each outermost folder that has no manifest, and a script that names the SDK.
fn adopt<'w>(loose: Vec<&'w File>, members: &mut BTreeMap<&'w str, Member<'w>>) {
    let mut folders: Vec<&str> = loose
        .iter()
        .filter(|file| file.mentions_mcp() && file.contains("@modelcontextprotocol/"))
        .map(|file| file.folder())
        .collect();
    folders.sort_unstable();
    for file in loose {
        if let Some(folder) =
            paths::ancestors(file.folder()).filter(|entry| folders.binary_search(entry).is_ok()).last()
        {
            members.entry(folder).or_insert_with(|| Member { folder, ..Member::default() }).sources.push(file);
        }
    }
}
