//! `composer.json` and `composer.lock`.

use serde_json::Value;

use super::{Dependency, Ecosystem, Manifest, versions_in};

pub(super) const COMPOSER: Ecosystem = Ecosystem {
    name: "composer",
    is_manifest: |name| name == "composer.json",
    shared_files: &[],
    dependencies,
    lock_files: &["composer.lock"],
    locked,
};

fn dependencies(manifest: &Manifest<'_>) -> Result<Vec<Dependency>, String> {
    let root: Value = serde_json::from_str(manifest.text).map_err(|error| error.to_string())?;
    let sections = ["require", "require-dev"].into_iter().filter_map(|name| root[name].as_object());
    let dependency = |(name, range): (&String, &Value)| Dependency {
        name: name.clone(),
        requirement: range.as_str().map(str::to_owned),
        offset: manifest.text.find(&format!("\"{name}\"")).unwrap_or(0),
    };
    Ok(sections.flatten().map(dependency).collect())
}

fn locked(text: &str, name: &str) -> Vec<String> {
    let root: Value = serde_json::from_str(text).unwrap_or_default();
    ["packages", "packages-dev"].iter().flat_map(|list| versions_in(&root[list], name)).collect()
}
