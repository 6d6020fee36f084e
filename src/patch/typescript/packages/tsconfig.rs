//! What a package's `tsconfig.json` means for a migration: its path aliases, and whether it can read the new SDK's types.

use super::project::Member;
use crate::edit::{Edit, lines};
use crate::finding::Finding;
use crate::lang::typescript::Alias;
use crate::manifest::npm::Item;
use crate::patch::model::Draft;
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::workspace::{Workspace, paths};

/// How many `extends` are followed, so that a cycle ends.
const MAX_PARENTS: usize = 8;
/// The new SDK's declarations use `ErrorOptions`.
const LIBRARY_NEEDED: u32 = 2022;

/// A package's configuration and those that it extends, nearest first.
pub(super) struct Tsconfig(Vec<Layer>);

struct Layer {
    path: String,
    text: String,
    root: Item,
}

impl Layer {
    fn read(workspace: &Workspace, path: String) -> Option<Self> {
        let text = workspace.peek(&path)?;
        Some(Self { root: Item::json(&text).ok()?, path, text })
    }

    fn folder(&self) -> &str {
        paths::parent(&self.path)
    }

    fn parent(&self, workspace: &Workspace) -> Option<Self> {
        let written = self.root.get("extends")?;
        let name = written.items().last().unwrap_or(written).text().filter(|name| name.starts_with('.'))?;
        Self::read(workspace, paths::join(self.folder(), &format!("{}.json", name.trim_end_matches(".json"))))
    }
}

impl Tsconfig {
    pub(super) fn of(workspace: &Workspace, member: &Member) -> Self {
        let read = |name: &&str| Layer::read(workspace, paths::join(member.folder, name));
        let own = ["tsconfig.json", "jsconfig.json"].iter().find_map(read);
        Self(std::iter::successors(own, |layer| layer.parent(workspace)).take(MAX_PARENTS).collect())
    }

    fn option(&self, name: &str) -> Option<(&Layer, &Item)> {
        self.0.iter().find_map(|layer| Some((layer, layer.root.at(&["compilerOptions", name])?)))
    }

    pub(super) fn sets(&self, name: &str) -> bool {
        self.option(name).is_some()
    }

    /// An option as it is written, in lower case. Empty when it is not set.
    fn spelled(&self, name: &str) -> String {
        self.option(name).map_or_else(String::new, |(layer, item)| layer.text[item.range.clone()].to_lowercase())
    }

    /// The names under which the member imports its own files: `paths`, `baseUrl`, and the manifest's `imports`.
    pub(super) fn aliases(&self, member: &Member) -> Vec<Alias> {
        let base = self.option("baseUrl").and_then(|(layer, url)| Some(paths::join(layer.folder(), url.text()?)));
        let alias = |pattern: &str, folder: &str, target: &str| Alias {
            scope: member.folder.to_owned(),
            pattern: pattern.to_owned(),
            target: paths::join(folder, target),
        };
        let mapped = self.option("paths").map(|(layer, table)| (base.as_deref().unwrap_or(layer.folder()), table));
        let imports = member.manifest().and_then(|entry| entry.root.get("imports")).map(|table| (member.folder, table));
        let mut aliases = Vec::new();
        for (folder, table) in mapped.into_iter().chain(imports) {
            for entry in table.entries() {
                aliases.extend(targets(&entry.value).into_iter().map(|target| alias(&entry.key, folder, target)));
            }
        }
        aliases.extend(base.map(|folder| alias("*", &folder, "*")));
        aliases
    }

    /// Whether the compiler treats modules as Node does, under `node16`, `nodenext` and the like.
    pub(super) fn follows_node(&self) -> bool {
        self.spelled("module").contains("node")
    }

    /// Whether `tsc` would check the new SDK's declarations, and find errors in them.
    fn rejects_new_declarations(&self) -> bool {
        let is_whole = self.0.last().is_some_and(|layer| layer.root.get("extends").is_none());
        let libraries = self.spelled(if self.option("lib").is_some() { "lib" } else { "target" });
        let is_recent = |name: &str| {
            let year = name.strip_prefix("es").map(|rest| rest.trim_end_matches(".error"));
            year.is_some_and(|year| year == "next" || year.parse().is_ok_and(|year: u32| year >= LIBRARY_NEEDED))
        };
        let has_interop = self.spelled("esModuleInterop") == "true"
            || self.follows_node()
            || self.spelled("moduleResolution").contains("bundler");
        is_whole && self.spelled("skipLibCheck") != "true" && !(has_interop && libraries.split('"').any(is_recent))
    }

    /// Sets `skipLibCheck` where that is so. Unlike a newer `target`, it changes nothing that is emitted.
    pub(super) fn admit_new_sdk(&self, workspace: &Workspace, draft: &mut Draft) -> Option<()> {
        let own =
            self.0.first().filter(|entry| entry.path.ends_with("tsconfig.json") && self.rejects_new_declarations())?;
        let (file, options) = (workspace.file(&own.path)?, own.root.get("compilerOptions")?);
        let edit = match (options.get("skipLibCheck"), options.entries().first()) {
            (Some(value), _) => Edit::replace(value.range.clone(), "true"),
            (None, Some(first)) if lines::starts_line(&own.text, first.key_range.start) => {
                let indent = lines::indentation(&own.text, first.key_range.start);
                Edit::insert(options.range.start + 1, format!("\n{indent}\"skipLibCheck\": true,"))
            }
            (None, Some(first)) => Edit::insert(first.key_range.start, "\"skipLibCheck\": true, "),
            (None, None) => Edit::replace(options.range.clone(), "{ \"skipLibCheck\": true }"),
        };
        let message = "The new SDK's declarations need ES2022 and `esModuleInterop`, so `skipLibCheck` is set.";
        draft.report(Finding::in_source(&SDK_API_CHANGED, file.location(edit.range.clone()), message).fixed());
        draft.edit(file.path(), [edit]);
        Some(())
    }
}

/// A path, a list of them, or one for each condition.
fn targets(item: &Item) -> Vec<&str> {
    let nested = item.items().iter().chain(item.entries().iter().map(|entry| &entry.value));
    item.text().into_iter().chain(nested.flat_map(targets)).collect()
}
