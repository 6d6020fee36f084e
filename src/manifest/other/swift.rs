//! `Package.swift`, Xcode projects and `Package.resolved`. A package is named `owner/repository`.

use serde_json::Value;

use super::{Dependency, Ecosystem, Manifest, code_lines, is_version, quoted};

pub(super) const SWIFTPM: Ecosystem = Ecosystem {
    name: "swiftpm",
    is_manifest: |name| matches!(name, "Package.swift" | "project.pbxproj"),
    shared_files: &[],
    dependencies: |manifest| Ok(dependencies(manifest)),
    lock_files: &["Package.resolved", "project.xcworkspace/xcshareddata/swiftpm/Package.resolved"],
    locked,
};

fn dependencies(manifest: &Manifest<'_>) -> Vec<Dependency> {
    let mut found: Vec<Dependency> = Vec::new();
    // The version may stand on a later line of the same `.package(…)` call or Xcode entry.
    let mut in_call = false;
    for (offset, line) in code_lines(manifest.text) {
        let unquoted = line.split_once("ersion = ").map(|(_, version)| version.trim_end_matches(';'));
        for string in quoted(line).into_iter().chain(unquoted) {
            if string.contains("://") || string.starts_with("git@") {
                found.push(Dependency { name: repository(string), requirement: None, offset });
                in_call = true;
            } else if let Some(last) = found.last_mut().filter(|_| in_call && is_version(string)) {
                last.requirement.get_or_insert_with(|| string.to_owned());
            }
        }
        in_call &= !line.contains([')', '}']);
    }
    found
}

fn repository(url: &str) -> String {
    let mut parts = url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']);
    let (name, owner) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    format!("{owner}/{name}").to_ascii_lowercase()
}

fn locked(text: &str, name: &str) -> Vec<String> {
    let root: Value = serde_json::from_str(text).unwrap_or_default();
    let pins = root["pins"].as_array().into_iter().flatten();
    pins.filter(|pin| pin["location"].as_str().is_some_and(|url| repository(url) == name))
        .filter_map(|pin| pin["state"]["version"].as_str().map(str::to_owned))
        .collect()
}
