//! One `package.json` or `deno.json`.

use std::ops::Range;

use super::{Invalid, Item, Spec};

/// Where a dependency is declared, most binding first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Runtime,
    /// Deno's import map.
    Imports,
    Optional,
    Peer,
    Development,
}

impl Section {
    const ALL: [Self; 5] = [Self::Runtime, Self::Imports, Self::Optional, Self::Peer, Self::Development];

    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Runtime => "dependencies",
            Self::Imports => "imports",
            Self::Optional => "optionalDependencies",
            Self::Peer => "peerDependencies",
            Self::Development => "devDependencies",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Dependency {
    /// What the source imports. In an import map it may end in `/`.
    pub(crate) key: String,
    /// What is installed. It differs from the key for an alias.
    pub(crate) name: String,
    /// The value as written.
    pub(crate) value: String,
    pub(crate) spec: Spec,
    pub(crate) section: Section,
    pub(crate) range: Range<usize>,
}

#[derive(Debug)]
pub(crate) struct Manifest {
    pub(crate) root: Item,
    pub(crate) is_deno: bool,
    /// In the order of [`Section`].
    pub(crate) dependencies: Vec<Dependency>,
}

impl Manifest {
    /// In the order in which they count, when a folder has several.
    pub(crate) const FILE_NAMES: [&'static str; 3] = ["package.json", "deno.json", "deno.jsonc"];

    pub(crate) fn parse(file_name: &str, text: &str) -> Result<Self, Invalid> {
        let root = Item::json(text)?;
        let is_deno = file_name.starts_with("deno.");
        let mut dependencies = Vec::new();
        for section in Section::ALL.into_iter().filter(|section| (*section == Section::Imports) == is_deno) {
            for entry in root.get(section.key()).map_or(&[][..], Item::entries) {
                let Some(value) = entry.value.text() else { continue };
                let (name, spec) = Spec::parse(entry.key.trim_end_matches('/'), value);
                let (key, value) = (entry.key.clone(), value.to_owned());
                dependencies.push(Dependency { key, name, value, spec, section, range: entry.range() });
            }
        }
        Ok(Self { root, is_deno, dependencies })
    }

    pub(crate) fn text_at(&self, keys: &[&str]) -> Option<&str> {
        self.root.at(keys)?.text()
    }

    pub(crate) fn is_module(&self) -> bool {
        self.is_deno || self.text_at(&["type"]) == Some("module")
    }

    /// Every declaration that installs the package, aliases included.
    pub(crate) fn declarations<'m>(&'m self, name: &'m str) -> impl Iterator<Item = &'m Dependency> {
        self.dependencies.iter().filter(move |dependency| dependency.name == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subpath_imports_of_node_are_not_dependencies() {
        let text = r##"{"imports": {"#a": "npm:a@1"}, "devDependencies": {"b": "1"}, "dependencies": {"c": "npm:b@2", "d": 5}}"##;
        let names = |file| -> Vec<_> {
            Manifest::parse(file, text).unwrap().dependencies.into_iter().map(|found| (found.key, found.name)).collect()
        };
        assert_eq!(names("package.json"), [("c".into(), "b".into()), ("b".into(), "b".into())]);
        assert_eq!(names("deno.json"), [("#a".to_owned(), "a".to_owned())]);
    }
}
