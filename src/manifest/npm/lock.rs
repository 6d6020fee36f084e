//! The installed versions that a lock file records. These files are large, so they are searched, not parsed.

use memchr::memmem;
use semver::Version;
use serde_json::Value;

use super::{admits, version};
use crate::edit::lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Manager {
    Npm,
    Pnpm,
    Yarn,
    Bun,
    Deno,
}

impl Manager {
    pub(crate) const LOCK_FILES: [(&'static str, Self); 7] = [
        ("pnpm-lock.yaml", Self::Pnpm),
        ("npm-shrinkwrap.json", Self::Npm),
        ("package-lock.json", Self::Npm),
        ("yarn.lock", Self::Yarn),
        ("bun.lock", Self::Bun),
        ("bun.lockb", Self::Bun),
        ("deno.lock", Self::Deno),
    ];

    /// From the `packageManager` field, such as `pnpm@9.1.0`.
    pub(crate) fn named(field: &str) -> Option<Self> {
        Self::LOCK_FILES
            .into_iter()
            .map(|(_, manager)| manager)
            .find(|it| field.split('@').next() == Some(it.command()))
    }

    pub(crate) fn command(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Pnpm => "pnpm",
            Self::Yarn => "yarn",
            Self::Bun => "bun",
            Self::Deno => "deno",
        }
    }
}

pub(crate) struct Lock {
    pub(crate) manager: Manager,
    pub(crate) text: String,
}

impl Lock {
    /// The version that the member in `folder` (given from the lock file's) gets for `"key": "name@range"`.
    pub(crate) fn resolved(&self, folder: &str, key: &str, name: &str, range: &str) -> Option<Version> {
        let recorded = match self.manager {
            Manager::Npm => self.npm_entry(folder, key).and_then(|entry| leading_version(entry["version"].as_str()?)),
            Manager::Pnpm => self.pnpm_reference(folder, key).and_then(leading_version),
            Manager::Yarn => self.yarn_version(key, range),
            Manager::Bun => self.after(&format!("\n    \"{key}\": [\"")).next().and_then(leading_version),
            Manager::Deno => self.after(&format!("\"npm:{name}@{range}\": \"")).next().and_then(leading_version),
        };
        // A stale lock file says nothing about the next install.
        let fits = |found: &Version| admits(range, &found.to_string());
        recorded.filter(fits).or_else(|| self.every_version(name).into_iter().filter(fits).max())
    }

    /// Whether the member's dependency `key` is known to expect `peer` beside it.
    pub(crate) fn has_peer(&self, folder: &str, key: &str, peer: &str) -> bool {
        match self.manager {
            Manager::Npm => self.npm_entry(folder, key).is_some_and(|entry| {
                entry["peerDependencies"].get(peer).is_some() && entry["peerDependenciesMeta"][peer]["optional"] != true
            }),
            Manager::Pnpm => self.pnpm_reference(folder, key).is_some_and(|it| it.contains(&format!("({peer}@"))),
            Manager::Yarn | Manager::Bun | Manager::Deno => false,
        }
    }

    /// The rest of the text after each occurrence of `needle`.
    fn after(&self, needle: &str) -> impl Iterator<Item = &str> + use<'_> {
        let ends: Vec<usize> = memmem::find_iter(self.text.as_bytes(), needle).map(|at| at + needle.len()).collect();
        ends.into_iter().map(|end| &self.text[end..])
    }

    /// Follows Node's lookup: the member's own `node_modules` first, then each one above.
    fn npm_entry(&self, folder: &str, key: &str) -> Option<Value> {
        let object = |rest: &str| {
            let rest = rest.trim_start().strip_prefix(':')?;
            serde_json::Deserializer::from_str(rest).into_iter::<Value>().next()?.ok().filter(Value::is_object)
        };
        let mut place = format!("{folder}/");
        loop {
            let prefix = place.trim_start_matches('/');
            if let Some(entry) = self.after(&format!("\"{prefix}node_modules/{key}\"")).find_map(object) {
                return Some(entry);
            }
            if prefix.is_empty() {
                // The first format has only a tree of names.
                return self.after(&format!("\n    \"{key}\"")).find_map(object);
            }
            place.truncate(place.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1));
        }
    }

    /// Such as `1.25.3(zod@4.2.0)`. Without workspaces, older formats have no `importers`.
    fn pnpm_reference(&self, folder: &str, key: &str) -> Option<&str> {
        let document = self.project_document();
        let importer = match yaml_block(document, "importers") {
            Some(importers) => yaml_block(importers, if folder.is_empty() { "." } else { folder })?,
            None => document,
        };
        let sections = ["dependencies", "devDependencies", "optionalDependencies"].into_iter();
        let entry = sections.filter_map(|section| yaml_block(importer, section)).find_map(|it| yaml_block(it, key))?;
        Some(yaml_block(entry, "version").unwrap_or(entry).trim().trim_matches('\''))
    }

    /// The last YAML document. pnpm can write one before it, which locks pnpm itself and its plugins.
    fn project_document(&self) -> &str {
        let text = self.text.trim_end().trim_end_matches("\n---");
        memmem::rfind(text.as_bytes(), b"\n---\n").map_or(text, |start| &text[start + "\n---\n".len()..])
    }

    fn yarn_version(&self, key: &str, range: &str) -> Option<Version> {
        let wanted = |descriptor: &str| {
            let rest = descriptor.trim_matches([' ', '"', ':']).strip_prefix(key).and_then(|it| it.strip_prefix('@'));
            rest.is_some_and(|rest| {
                rest == range || rest.strip_suffix(range).is_some_and(|it| it.ends_with([':', '@']))
            })
        };
        self.yarn_entries(key).find(|(header, _)| header.split(',').any(wanted)).map(|(_, version)| version)
    }

    /// The header and version of each entry for a package.
    fn yarn_entries(&self, name: &str) -> impl Iterator<Item = (&str, Version)> + use<'_> {
        let starts = self.after(&format!("\n{name}@")).chain(self.after(&format!("\n\"{name}@")));
        starts.filter_map(|rest| {
            let mut entry = self.text[lines::line_start(&self.text, self.text.len() - rest.len())..].lines();
            let header = entry.next()?;
            let written = entry.next()?.trim().strip_prefix("version")?.trim_matches([':', ' ', '"']);
            Some((header, version(written)?))
        })
    }

    fn every_version(&self, name: &str) -> Vec<Version> {
        match self.manager {
            Manager::Npm => Vec::new(),
            Manager::Yarn => self.yarn_entries(name).map(|(_, version)| version).collect(),
            Manager::Pnpm | Manager::Bun | Manager::Deno => {
                let starts = ["\"", "'", "  ", " /"].map(|opening| format!("{opening}{name}@"));
                starts.iter().flat_map(|start| self.after(start)).filter_map(leading_version).collect()
            }
        }
    }
}

/// The version in `1.2.3(peer@4)`, `1.2.3_peer@4`, `name@1.2.3` or `npm:@scope/name@1.2.3`.
fn leading_version(text: &str) -> Option<Version> {
    let named = !text.starts_with(|first: char| first.is_ascii_digit());
    let text = if named { text.lines().next()?.trim_start_matches("npm:").get(1..)?.split_once('@')?.1 } else { text };
    version(text.split(|it: char| !it.is_ascii_alphanumeric() && !".-".contains(it)).next()?)
}

/// What follows `key:` at the outermost level of an indented block.
fn yaml_block<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    let depth = |line: &str| line.len() - line.trim_start().len();
    let level = depth(text.lines().find(|line| !line.trim().is_empty())?);
    let (mut offset, mut start) = (0, None);
    for line in text.split_inclusive('\n') {
        if !line.trim().is_empty() && depth(line) <= level {
            if let Some(start) = start {
                return Some(&text[start..offset]);
            }
            let rest = line.trim_start().trim_start_matches(['\'', '"']).strip_prefix(key);
            let value = rest.and_then(|rest| rest.trim_start_matches(['\'', '"']).strip_prefix(':'));
            start = value.map(|value| offset + line.len() - value.len());
        }
        offset += line.len();
    }
    start.map(|start| &text[start..])
}

#[cfg(test)]
mod tests;
