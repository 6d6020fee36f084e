//! `Cargo.toml` and `Cargo.lock`.

use serde_json::Value;
use toml_edit::{Document, Item};

use super::{Dependency, Ecosystem, Manifest, versions_in};

pub(super) const CARGO: Ecosystem = Ecosystem {
    name: "cargo",
    is_manifest: |name| name == "Cargo.toml",
    shared_files: &["Cargo.toml"],
    dependencies,
    lock_files: &["Cargo.lock"],
    locked: |text, name| versions_in(&toml_edit::de::from_str::<Value>(text).unwrap_or_default()["package"], name),
};

fn dependencies(manifest: &Manifest<'_>) -> Result<Vec<Dependency>, String> {
    let document = Document::parse(manifest.text).map_err(|error| error.message().to_owned())?;
    let root = document.as_item();
    let targets = root.get("target").and_then(Item::as_table_like).into_iter();
    let owners = targets.flat_map(|targets| targets.iter().map(|(_, target)| target));
    let tables = std::iter::once(root)
        .chain(owners)
        .flat_map(|owner| ["dependencies", "dev-dependencies"].map(|section| owner.get(section)))
        .filter_map(|section| section?.as_table_like());

    let workspace =
        manifest.texts().filter_map(|text| Document::parse(text).ok()).find(|d| d.contains_key("workspace"));
    let inherited = |key: &str| workspace.as_ref()?.get("workspace")?.get("dependencies")?.get(key);
    let mut found = Vec::new();
    for table in tables {
        for (key, entry) in table.iter() {
            let entry = entry.get("workspace").and_then(|_| inherited(key)).unwrap_or(entry);
            let field = |name| entry.get(name).and_then(Item::as_str);
            found.push(Dependency {
                name: field("package").unwrap_or(key).to_owned(),
                requirement: entry.as_str().or_else(|| field("version")).map(str::to_owned),
                offset: table.key(key).and_then(toml_edit::Key::span).map_or(0, |span| span.start),
            });
        }
    }
    Ok(found)
}
