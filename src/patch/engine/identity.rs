//! What a package calls itself, and how it is probably started.

use serde_json::Value;

use crate::patch::model::{Ecosystem, Package};
use crate::syntax::Language;
use crate::workspace::{Workspace, paths};

fn package_json(workspace: &Workspace, folder: &str) -> Option<Value> {
    serde_json::from_str(&workspace.peek(&paths::join(folder, "package.json"))?).ok()
}

fn toml(workspace: &Workspace, folder: &str, name: &str) -> Option<Value> {
    toml_edit::de::from_str(&workspace.peek(&paths::join(folder, name))?).ok()
}

fn text_at(document: Option<&Value>, pointer: &str) -> Option<String> {
    Some(document?.pointer(pointer)?.as_str()?.to_owned())
}

/// The names that the manifests in `folder` give it.
pub(super) fn names(workspace: &Workspace, folder: &str) -> Vec<String> {
    let pyproject = toml(workspace, folder, "pyproject.toml");
    let go_mod = workspace.peek(&paths::join(folder, "go.mod")).unwrap_or_default();
    let module = go_mod.lines().find_map(|line| line.strip_prefix("module")?.split_whitespace().next());
    let names = [
        text_at(package_json(workspace, folder).as_ref(), "/name"),
        text_at(pyproject.as_ref(), "/project/name"),
        text_at(pyproject.as_ref(), "/tool/poetry/name"),
        text_at(toml(workspace, folder, "Cargo.toml").as_ref(), "/package/name"),
        module.map(str::to_owned),
    ];
    names.into_iter().flatten().collect()
}

/// The words of the command that starts the package from its folder, when its manifest leaves no choice.
pub(crate) fn start_command(workspace: &Workspace, package: &Package) -> Option<Vec<String>> {
    let folder = package.path.as_str();
    let only_entry = |table: &Value| table.as_object().filter(|table| table.len() == 1)?.clone().into_iter().next();
    let words = |words: &[&str]| Some(words.iter().map(|word| (*word).to_owned()).collect());
    if let Some(script) = workspace.file(folder) {
        return words(&["uv", "run", script.name()]).filter(|_| script.language() == Some(Language::Python));
    }
    match package.ecosystem {
        Ecosystem::Npm => {
            let manifest = package_json(workspace, folder)?;
            let bin = only_entry(&manifest["bin"]).map_or_else(|| manifest["bin"].clone(), |(_, path)| path);
            match bin.as_str().filter(|path| Language::of_path(path) == Some(Language::Tsx)) {
                Some(path) => words(&["node", path]),
                None => manifest.pointer("/scripts/start").and(words(&["npm", "start", "--silent"])),
            }
        }
        Ecosystem::Pypi => {
            let pyproject = toml(workspace, folder, "pyproject.toml")?;
            let scripts = pyproject.pointer("/project/scripts").or(pyproject.pointer("/tool/poetry/scripts"))?;
            words(&[&only_entry(scripts)?.0])
        }
        Ecosystem::Go => workspace.file(&paths::join(folder, "main.go")).and(words(&["go", "run", "."])),
        _ => None,
    }
}
