//! Writes the helpers that a package needs into one module of its own, where its build will find it.

use std::collections::BTreeMap;

use super::barrels;
use crate::lang::typescript::{Dialect, File, compose, specifiers};
use crate::patch::model::rules::REWRITE_WITHHELD;
use crate::patch::typescript::compat::{self, PLACEHOLDER};
use crate::patch::typescript::context::{Context, Package, Zod};
use crate::workspace::paths;

const STEM: &str = "mcp-compat";
const HEADER: &str = "// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.\n";

/// Makes a module for each package and dialect that uses helpers, and points their imports at it.
pub(crate) fn generate(cx: &mut Context<'_>) {
    let mut groups: BTreeMap<_, Vec<&File>> = BTreeMap::new();
    for file in cx.changes.values().filter(|changes| !changes.helpers.is_empty()).map(|changes| changes.file) {
        let dialect = Dialect { has_types: file.is_typescript(), system: cx.module_system(file) };
        groups.entry((cx.owner(file.path()), extension(file), dialect)).or_default().push(file);
    }
    let builders = ["McpServer", "Server"].iter().flat_map(|class| cx.constructions(class));
    let builders: Vec<&File> = builders.map(|call| call.node.file()).collect();
    for ((owner, extension, dialect), users) in groups {
        let package = &cx.packages[owner];
        let barrel = barrels::bundled(cx, package).filter(|barrel| self::extension(barrel) == extension);
        let folder = barrel.map_or_else(|| folder(package, &builders, &users), |barrel| paths::parent(barrel.path()));
        let stems = std::iter::once(STEM.to_owned()).chain((2..).map(|number| format!("{STEM}-{number}")));
        let is_free = |path: &String| !cx.workspace.exists(path) && !cx.draft.new_files.contains_key(path);
        let path =
            stems.map(|stem| paths::join(folder, &format!("{stem}.{extension}"))).find(is_free).unwrap_or_default();
        let Some(text) = write(cx, &path, dialect, &users) else {
            cx.hold(&REWRITE_WITHHELD, users[0].root(), "The helpers for this file could not be generated.");
            continue;
        };
        let suffix = import_suffix(cx, package, users[0]);
        for file in users {
            // In a bundled package the helpers reach their users through the barrel.
            let importer = if file.is_test() { file } else { barrel.unwrap_or(file) };
            cx.changes(file).imports.relocate(PLACEHOLDER, &way_to(importer, &path, &suffix));
        }
        cx.outcome(&path).created.push(path.clone());
        cx.draft.create(path, text);
    }
    for package in cx.packages {
        if let Some(barrel) = barrels::bundled(cx, package) {
            let suffix = import_suffix(cx, package, barrel);
            barrels::pass_through(cx, barrel, |file| way_to(file, barrel.path(), &suffix));
        }
    }
}

/// The specifier with which `file` imports the module at `path`.
fn way_to(file: &File, path: &str, suffix: &str) -> String {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let way = paths::relative(paths::parent(file.path()), stem);
    format!("{}{way}{suffix}", if way.starts_with("../") { "" } else { "./" })
}

fn extension(file: &File) -> &str {
    match file.extension() {
        kept @ ("mts" | "cts" | "mjs" | "cjs") => kept,
        _ if file.is_typescript() => "ts",
        _ => "js",
    }
}

fn write(cx: &mut Context<'_>, path: &str, dialect: Dialect, users: &[&File]) -> Option<String> {
    let changes: Vec<_> = users.iter().filter_map(|file| cx.changes.get(file.path())).collect();
    let names: Vec<String> = changes.iter().flat_map(|changes| changes.imports.names_from(PLACEHOLDER)).collect();
    let sources = compat::sources_of(changes.iter().flat_map(|changes| changes.helpers.iter().copied()));
    let code = module_text(cx, path, users, (&sources, &names), dialect)?;
    let licence = users.iter().find_map(|file| file.licence_header());
    Some(format!("{}{HEADER}{code}", licence.map(|header| format!("{header}\n\n")).unwrap_or_default()))
}

/// A module that exports `names` from `sources`, in the style of the files that use it. Notes what it depends on.
pub(super) fn module_text(
    cx: &mut Context<'_>,
    path: &str,
    users: &[&File],
    (sources, names): (&[String], &[String]),
    dialect: Dialect,
) -> Option<String> {
    // The compiler sees two copies of zod's types unless the helper names it as the project does.
    let own_zod = if cx.package(users[0]).zod == Zod::V3 { "zod/v3" } else { "zod/v4" };
    let respell = |source: &String| {
        let respelled = |module: &str| cx.specifier(if module == own_zod { "zod" } else { module });
        specifiers(source).fold(source.clone(), |text, (_, module)| {
            text.replace(&format!("from \"{module}\""), &format!("from \"{}\"", respelled(module)))
        })
    };
    let sources: Vec<String> = sources.iter().map(respell).collect();
    let sources: Vec<&str> = sources.iter().map(String::as_str).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let composed = compose(&sources, &names, dialect, users[0].style())?;
    let by_test = users.iter().all(|file| file.is_test());
    composed.modules.iter().for_each(|module| cx.depend(path, by_test, module));
    Some(composed.text)
}

/// Beside the code that builds the server, or above it as far as the users in the same source root reach.
///
/// Going higher could leave the compiler's `rootDir`, and a folder of tools may be loaded file by file.
fn folder<'a>(package: &Package, builders: &[&'a File], users: &[&'a File]) -> &'a str {
    let is_alike =
        |file: &&File| extension(file) == extension(users[0]) && package.files.iter().any(|path| path == file.path());
    let root = |file: &File| {
        paths::relative(&package.dir, paths::parent(file.path())).split('/').next().unwrap_or_default().to_owned()
    };
    let candidates = builders
        .iter()
        .copied()
        .filter(|file| paths::is_within(file.path(), &package.dir))
        .filter(is_alike)
        .chain(users.iter().copied());
    let rank = |file: &&File| {
        (file.is_test(), matches!(root(file).as_str(), "examples" | "example" | "scripts"), root(file) != "src")
    };
    let anchor = candidates.min_by_key(rank).unwrap_or(users[0]);
    let neighbours: Vec<_> = users.iter().filter(|file| root(file) == root(anchor)).collect();
    paths::ancestors(paths::parent(anchor.path()))
        .find(|folder| neighbours.iter().all(|file| paths::is_within(file.path(), folder)))
        .unwrap_or_default()
}

/// What follows the module's name in an import: the habit of the package's other imports, or what its runner needs.
fn import_suffix(cx: &Context<'_>, package: &Package, user: &File) -> String {
    let written = extension(user);
    let emitted = written.replace('t', "j");
    if !user.is_typescript() {
        return format!(".{written}");
    }
    let others = package
        .files
        .iter()
        .filter(|path| path.ends_with(written))
        .filter_map(|path| cx.workspace.file(path)?.text().ok());
    let is_own = |module: &&str| {
        ["./", "../", "@/", "~/"].iter().any(|start| module.starts_with(start)) && !module.ends_with(".json")
    };
    let habit = std::iter::once(user.text()).chain(others).flat_map(specifiers).map(|(_, module)| module).find(is_own);
    match habit {
        Some(module) if module.ends_with("ts") && module.rsplit_once('.').is_some_and(|(_, end)| end.len() <= 3) => {
            format!(".{written}")
        }
        Some(module) if module.ends_with(".js") => format!(".{emitted}"),
        None if runs_uncompiled(cx, package) => format!(".{written}"),
        _ if package.is_module && package.compiles_for_node => format!(".{emitted}"),
        None if package.is_module => format!(".{emitted}"),
        _ if written != "ts" => format!(".{emitted}"),
        _ => String::new(),
    }
}

/// Whether Deno, or Node by stripping types, runs the TypeScript itself. Neither maps `.js` to `.ts`.
fn runs_uncompiled(cx: &Context<'_>, package: &Package) -> bool {
    let Some(manifest) = cx.workspace.peek(&paths::join(&package.dir, "package.json")) else { return true };
    let is_direct = |line: &str| {
        line.contains("node ") && line.contains(".ts") && !line.contains("tsx") && !line.contains("ts-node")
    };
    manifest.lines().any(is_direct) && !manifest.contains("\"tsc")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::typescript::{ModuleSystem, Style};

    #[test]
    fn every_helper_can_be_written_as_javascript() {
        let style =
            Style { quote: '"', semicolon: ";", indent: "  ".to_owned(), padding: "", layout: Default::default() };
        let as_javascript =
            |source: &str| compose(&[source], &[], Dialect { has_types: false, system: ModuleSystem::Es }, &style);
        assert!(as_javascript("f(given as a.b.$C);").is_none_or(|module| module.text == "f(given);\n"));
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/patch/typescript/compat");
        for entry in ["api", "clients", "entry"].iter().flat_map(|node| std::fs::read_dir(root.join(node)).unwrap()) {
            let path = entry.unwrap().path();
            let text = as_javascript(&std::fs::read_to_string(&path).unwrap()).map(|item| item.text);
            assert!(text.is_some_and(|text| !text.contains("?;")), "{}", path.display());
        }
    }
}
