//! .NET project files, file-based programs and `packages.lock.json`.

use serde_json::Value;

use super::xml::{elements, text_of};
use super::{Dependency, Ecosystem, Manifest};

pub(super) const NUGET: Ecosystem = Ecosystem {
    name: "nuget",
    is_manifest: |name| {
        name == "Directory.Build.props" || [".csproj", ".fsproj", ".cs"].iter().any(|end| name.ends_with(end))
    },
    shared_files: &["Directory.Packages.props", "Directory.Build.props"],
    dependencies: |manifest| {
        Ok(if manifest.name.ends_with(".cs") { directives(manifest.text) } else { references(manifest) })
    },
    lock_files: &["packages.lock.json"],
    locked,
};

fn references(manifest: &Manifest<'_>) -> Vec<Dependency> {
    let central: Vec<_> = manifest.texts().flat_map(|text| elements(text, "PackageVersion")).collect();
    let property = |name: &str| manifest.texts().find_map(|text| text_of(text, name));
    let mut found = Vec::new();
    for reference in elements(manifest.text, "PackageReference") {
        let Some(name) = reference.get("Include") else { continue };
        let version = reference.get("VersionOverride").or_else(|| reference.get("Version"));
        let version =
            version.or_else(|| central.iter().find(|entry| entry.get("Include") == Some(name))?.get("Version"));
        let version = version.and_then(|version| match version.strip_prefix("$(") {
            Some(variable) => property(variable.trim_end_matches(')')),
            None => Some(version),
        });
        found.push(Dependency {
            name: name.to_owned(),
            requirement: version.map(str::to_owned),
            offset: reference.offset,
        });
    }
    found
}

/// `#:package Name@1.2.3` at the top of a program that has no project file.
fn directives(text: &str) -> Vec<Dependency> {
    let directive = |(offset, mark): (usize, &str)| {
        let package = text[offset + mark.len()..].lines().next()?.trim();
        let (name, version) = package.split_once('@').map_or((package, None), |(name, v)| (name, Some(v)));
        let starts_line = offset == 0 || text[..offset].ends_with('\n');
        starts_line.then(|| Dependency { name: name.to_owned(), requirement: version.map(str::to_owned), offset })
    };
    text.match_indices("#:package ").filter_map(directive).collect()
}

fn locked(text: &str, name: &str) -> Vec<String> {
    let root: Value = serde_json::from_str(text).unwrap_or_default();
    let frameworks = root["dependencies"].as_object().into_iter().flat_map(|all| all.values());
    frameworks.filter_map(|packages| packages[name]["resolved"].as_str().map(str::to_owned)).collect()
}
