//! .NET project files, file-based programs and `packages.lock.json`.

use serde_json::Value;

use super::{Dependency, Ecosystem, Manifest, xml};

pub(super) const NUGET: Ecosystem = Ecosystem {
    name: "nuget",
    is_manifest: |name| {
        name == "Directory.Build.props" || [".csproj", ".fsproj", ".cs"].iter().any(|end| name.ends_with(end))
    },
    shared_files: &["Directory.Packages.props", "Directory.Build.props"],
    dependencies: |manifest| {
        if manifest.name.ends_with(".cs") { Ok(directives(manifest.text)) } else { references(manifest) }
    },
    lock_files: &["packages.lock.json"],
    locked,
};

fn references(manifest: &Manifest<'_>) -> Result<Vec<Dependency>, String> {
    let documents = xml::parse(manifest.texts())?;
    let central_version = |name: &str| {
        let mut entries = documents.iter().flat_map(|document| xml::elements(document, "PackageVersion"));
        xml::value(entries.find(|entry| xml::value(*entry, "Include") == Some(name))?, "Version")
    };
    let mut found = Vec::new();
    for reference in xml::elements(&documents[0], "PackageReference") {
        let Some(name) = xml::value(reference, "Include") else { continue };
        let own_version = xml::value(reference, "VersionOverride").or_else(|| xml::value(reference, "Version"));
        let version = own_version.or_else(|| central_version(name));
        let requirement = match version.and_then(|version| version.strip_prefix("$(")) {
            Some(variable) => xml::property(&documents, variable.trim_end_matches(')')),
            None => version.map(str::to_owned),
        };
        found.push(Dependency { name: name.to_owned(), requirement, offset: reference.range().start });
    }
    Ok(found)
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
