//! Reads the settings of a package's formatter and linter, so that new code passes their checks.

use std::sync::LazyLock;

use regex::Regex;

use super::project::Project;
use crate::lang::typescript::Layout;
use crate::workspace::paths;

const SETTINGS_FILES: [&str; 13] = [
    ".prettierrc",
    ".prettierrc.json",
    ".prettierrc.yaml",
    ".prettierrc.yml",
    ".prettierrc.js",
    ".prettierrc.cjs",
    ".prettierrc.mjs",
    "prettier.config.js",
    "prettier.config.cjs",
    "prettier.config.mjs",
    "prettier.config.ts",
    "biome.json",
    "biome.jsonc",
];
const LINTER_FILES: [&str; 11] = [
    "eslint.config.js",
    "eslint.config.mjs",
    "eslint.config.cjs",
    "eslint.config.ts",
    "eslint.config.mts",
    ".eslintrc",
    ".eslintrc.json",
    ".eslintrc.js",
    ".eslintrc.cjs",
    "biome.json",
    "biome.jsonc",
];
/// The rule against an `async` function with no `await`, and the presets that turn it on.
const AWAIT_RULES: [&str; 5] = ["require-await", "useAwait", "TypeChecked", "type-checked", "requiring-type-checking"];
/// The width of both formatters where no setting gives one.
const DEFAULT_WIDTH: usize = 80;

static WIDTH: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"(?:print|line)Width["': ]+([0-9]+)"#).ok());
static NO_LAST_COMMA: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"trailingCommas?["': ]+(?:es5|none)"#).ok());
static ONLY_TYPES: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"consistent-type-definitions["']: *\[[^\]]*["']type["']"#).ok());

pub(super) fn layout(project: &Project, member: usize) -> Layout {
    let files = paths::ancestors(project.members[member].folder)
        .flat_map(|folder| SETTINGS_FILES.map(|name| paths::join(folder, name)));
    let in_file = files.filter_map(|path| project.workspace.file(&path)?.text().ok()).next();
    let in_manifest = || project.declared(member, |dependency| dependency.key == "prettier")?.file.text().ok();
    let avoids_interfaces = linter_settings(project, member)
        .any(|settings| ONLY_TYPES.as_ref().is_some_and(|rule| rule.is_match(settings)));
    let Some(settings) = in_file.or_else(in_manifest) else { return Layout { avoids_interfaces, ..Layout::default() } };
    let width = WIDTH.as_ref().and_then(|pattern| pattern.captures(settings)?[1].parse().ok());
    Layout {
        width: width.or(Some(DEFAULT_WIDTH)),
        omits_last_comma: NO_LAST_COMMA.as_ref().is_some_and(|pattern| pattern.is_match(settings)),
        avoids_interfaces,
    }
}

pub(super) fn requires_await(project: &Project, member: usize) -> bool {
    linter_settings(project, member).any(|settings| AWAIT_RULES.iter().any(|rule| settings.contains(rule)))
}

fn linter_settings<'w>(project: &Project<'w>, member: usize) -> impl Iterator<Item = &'w str> {
    paths::ancestors(project.members[member].folder)
        .flat_map(|folder| LINTER_FILES.map(|name| paths::join(folder, name)))
        .filter_map(|path| project.workspace.file(&path)?.text().ok())
}
