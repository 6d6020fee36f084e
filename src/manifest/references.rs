//! The files and folders that a manifest builds with, in any ecosystem.

use super::go::ModFile;
use super::npm::{self, Item};
use super::python::Format;

/// A path as a manifest writes it, counted from the manifest's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reference {
    /// More requirements, which may be at a URL.
    Requirements(String),
    /// Source: a file, a folder or another project.
    Source(String),
}

impl Reference {
    pub(crate) fn path(&self) -> &str {
        let (Self::Requirements(path) | Self::Source(path)) = self;
        path
    }
}

/// What the file at `path` refers to, if it is a manifest of this ecosystem. `text` is called only then.
///
/// A manifest that is not valid refers to nothing, and its own reader reports it.
pub(crate) fn references<'t>(ecosystem: &str, path: &str, text: impl FnOnce() -> &'t str) -> Vec<Reference> {
    let name = path.rsplit('/').next().unwrap_or(path);
    let sources = match (ecosystem, name) {
        ("npm", "package.json") => local_packages(name, text()),
        ("npm", _) if name.starts_with("tsconfig") && name.ends_with(".json") => compiled_paths(text()),
        ("go", "go.mod" | "go.work") => local_modules(text()),
        ("pypi", _) => {
            let manifest = Format::of_path(path).and_then(|format| format.read(text()).ok()).unwrap_or_default();
            let included = manifest.includes.into_iter().map(|(path, _)| Reference::Requirements(path));
            return included.chain(manifest.local_projects.into_iter().map(Reference::Source)).collect();
        }
        _ => None,
    };
    sources.into_iter().flatten().map(Reference::Source).collect()
}

fn local_packages(name: &str, text: &str) -> Option<Vec<String>> {
    let manifest = npm::Manifest::parse(name, text).ok()?;
    let folder = |dependency: &npm::Dependency| {
        let (protocol, path) = dependency.value.split_once(':').unwrap_or(("file", &dependency.value));
        (matches!(protocol, "file" | "link" | "portal") && path.starts_with('.')).then(|| path.to_owned())
    };
    Some(manifest.dependencies.iter().filter_map(folder).collect())
}

fn local_modules(text: &str) -> Option<Vec<String>> {
    let module = ModFile::parse(text).ok()?;
    let replaced = module.replaces.iter().filter_map(|replace| replace.folder()).map(str::to_owned);
    Some(replaced.chain(module.uses.iter().cloned()).collect())
}

/// What a `tsconfig.json` compiles, each pattern cut before its first wildcard.
fn compiled_paths(text: &str) -> Option<Vec<String>> {
    let root = Item::json(text).ok()?;
    let aliases = root.at(&["compilerOptions", "paths"]).into_iter().flat_map(Item::entries).map(|entry| &entry.value);
    let lists = ["include", "files"].into_iter().filter_map(|key| root.get(key)).chain(aliases);
    let patterns = lists.flat_map(Item::items).filter_map(Item::text);
    Some(patterns.filter_map(|pattern| pattern.split('*').next()).map(str::to_owned).collect())
}
