//! Which versions a member asks for and gets: through catalogs, lock files and `node_modules`.

use semver::Version;

use super::project::{Declared, Project};
use crate::manifest::npm::{Item, Lock, Manager, Spec, Syntax, admits, lowest, version};
use crate::patch::typescript::sdk::{FACTS, OLD_SDK, ZOD};
use crate::workspace::{File, paths};

impl<'w> Project<'w> {
    pub(super) fn catalog(&self, member: usize, name: &str) -> Option<(&'w File, &Item, Syntax)> {
        let mut settings = self.members[self.members[member].root].settings();
        settings.find_map(|(file, settings, syntax)| Some((file, settings.catalog(name)?, syntax)))
    }

    /// The registry range behind a declaration; `None` for a fork, or a catalog entry that does not exist.
    pub(super) fn range(&self, declared: Declared) -> Option<String> {
        let key = &declared.dependency.key;
        match &declared.dependency.spec {
            Spec::Catalog(name) => {
                let value = self.catalog(declared.member, name)?.1.get(key)?.text()?;
                Spec::parse(key, value).1.range().map(str::to_owned)
            }
            spec => spec.range().map(str::to_owned),
        }
    }

    pub(super) fn resolved(&self, declared: Declared) -> Option<Version> {
        let (dependency, range) = (declared.dependency, self.range(declared)?);
        self.installed(declared.member, dependency.key.trim_end_matches('/'), &dependency.name, &range)
    }

    /// The version of a package that the member gets without declaring it.
    pub(super) fn hoisted(&self, member: usize, name: &str) -> Option<Version> {
        self.installed(member, name, name, "*")
    }

    fn installed(&self, member: usize, key: &str, name: &str, range: &str) -> Option<Version> {
        let locked = self.lock(member).and_then(|(lock, folder)| lock.resolved(&folder, key, name, range));
        let on_disk = || version(self.installed_manifest(member, key)?.get("version")?.text()?);
        locked.or_else(|| on_disk().filter(|found| admits(range, &found.to_string())))
    }

    /// The member's dependency, other than the old SDK and `except`, that expects `package` beside it.
    pub(super) fn peer_of(&self, member: usize, package: &str, except: &[&str]) -> Option<&str> {
        let keys = self.members[member].dependencies().iter().map(|dependency| dependency.key.as_str());
        keys.filter(|key| !key.starts_with("@types/") && *key != OLD_SDK && !except.contains(key)).find(
            |key| match self.lock(member) {
                Some((lock, folder)) => lock.has_peer(&folder, key, package),
                None => self
                    .installed_manifest(member, key)
                    .is_some_and(|entry| entry.at(&["peerDependencies", package]).is_some()),
            },
        )
    }

    /// Whether `import "zod"` gives zod 3, which the new SDK takes only through an adapter.
    pub(super) fn has_zod_3(&self, member: usize) -> bool {
        if let Some(declared) = self.declared(member, |dependency| dependency.key == ZOD) {
            let by_range = || self.range(declared).is_some_and(|range| !admits(&range, ">=4.0.0"));
            return self.resolved(declared).map_or_else(by_range, |found| found.major < 4);
        }
        if self.members[member].import.as_ref().is_some_and(|import| import.inline_range.is_some()) {
            let names_zod_3 =
                |file: &&File| ["npm:zod@3", "npm:zod@^3", "npm:zod@~3"].iter().any(|entry| file.contains(entry));
            return self.members[member].sources.iter().any(names_zod_3);
        }
        let by_sdk = || {
            let range = self.sdk_of(member).and_then(|declared| self.range(declared));
            range.is_some_and(|range| !admits(&range, &FACTS.zod.either_in_sdk))
        };
        self.hoisted(member, ZOD).map_or_else(by_sdk, |found| found.major < 4)
    }

    /// The oldest release that the member may be running on.
    pub(super) fn oldest_sdk(&self, member: usize) -> Option<Version> {
        let declared = self.sdk_of(member)?;
        self.resolved(declared).or_else(|| lowest(&self.range(declared)?))
    }

    pub(super) fn manager(&self, member: usize) -> Manager {
        let root = &self.members[self.members[member].root];
        let named = root.manifest().and_then(|manifest| Manager::named(manifest.text_at(&["packageManager"])?));
        let configured = root.settings().find_map(|(file, ..)| match file.name() {
            "pnpm-workspace.yaml" => Some(Manager::Pnpm),
            ".yarnrc.yml" => Some(Manager::Yarn),
            "deno.json" | "deno.jsonc" => Some(Manager::Deno),
            _ => None,
        });
        named.or(self.lock(member).map(|(lock, _)| lock.manager)).or(configured).unwrap_or(Manager::Npm)
    }

    /// The workspace's lock file, and the member's folder as that names it.
    fn lock(&self, member: usize) -> Option<(&Lock, String)> {
        [self.members[member].root, member].into_iter().find_map(|holder| {
            let holder = &self.members[holder];
            let named = holder.manifest().and_then(|manifest| Manager::named(manifest.text_at(&["packageManager"])?));
            let read = || {
                let mut files =
                    Manager::LOCK_FILES.into_iter().filter(|(_, it)| named.is_none_or(|named| named == *it));
                files.find_map(|(name, manager)| {
                    Some(Lock { manager, text: self.workspace.peek(&paths::join(holder.folder, name))? })
                })
            };
            Some((holder.lock.get_or_init(read).as_ref()?, paths::relative(holder.folder, self.members[member].folder)))
        })
    }

    fn installed_manifest(&self, member: usize, key: &str) -> Option<Item> {
        let path = |folder| paths::join(folder, &format!("node_modules/{key}/package.json"));
        if key.contains("..") {
            return None;
        }
        let mut folders = paths::ancestors(self.members[member].folder);
        Item::json(&folders.find_map(|folder| self.workspace.peek(&path(folder)))?).ok()
    }
}
