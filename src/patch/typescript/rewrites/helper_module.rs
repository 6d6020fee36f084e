//! Writes the helpers that a package needs into one module of its own, where its build will find it.

use std::collections::{BTreeMap, BTreeSet};

use crate::lang::typescript::{Dialect, File, compose, specifiers};
use crate::patch::model::rules::REWRITE_WITHHELD;
use crate::patch::typescript::compat::{Helper, PLACEHOLDER};
use crate::patch::typescript::context::{Context, Package, Zod};
use crate::workspace::paths;

const STEM: &str = "mcp-compat";
const HEADER: &str = "// Adapters between this project and version 2 of the MCP SDK.\n\
    // Written by mcp-migrate, and yours to change: nothing regenerates this file.\n\n";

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
        let folder = folder(package, &builders, &users);
        let stems = std::iter::once(STEM.to_owned()).chain((2..).map(|number| format!("{STEM}-{number}")));
        let is_free = |path: &String| !cx.workspace.exists(path) && !cx.draft.new_files.contains_key(path);
        let path =
            stems.map(|stem| paths::join(folder, &format!("{stem}.{extension}"))).find(is_free).unwrap_or_default();
        let Some(text) = write(cx, &path, dialect, &users) else {
            cx.hold(&REWRITE_WITHHELD, users[0].root(), "The helpers for this file could not be generated.");
            continue;
        };
        let target = format!(
            "{}{}",
            path.strip_suffix(extension).unwrap_or(&path).trim_end_matches('.'),
            import_suffix(cx, package, users[0])
        );
        for file in users {
            let way = paths::relative(paths::parent(file.path()), &target);
            cx.changes(file)
                .imports
                .relocate(PLACEHOLDER, &if way.starts_with("../") { way } else { format!("./{way}") });
        }
        cx.outcome(&path).created.push(path.clone());
        cx.draft.create(path, text);
    }
}

fn extension(file: &File) -> &str {
    match file.extension() {
        kept @ ("mts" | "cts" | "mjs" | "cjs") => kept,
        _ if file.is_typescript() => "ts",
        _ => "js",
    }
}

fn write(cx: &mut Context<'_>, path: &str, dialect: Dialect, users: &[&File]) -> Option<String> {
    let mut used: Vec<_> =
        users.iter().filter_map(|file| cx.changes.get(file.path())).flat_map(|changes| &changes.helpers).collect();
    let mut seen = BTreeSet::new();
    used.retain(|helper| seen.insert(std::ptr::from_ref::<Helper>(helper)));
    let mut sources = Vec::new();
    used.into_iter().for_each(|helper| helper.collect(&mut sources));
    // The compiler sees two copies of zod's types unless the helper names it as the project does.
    let own_zod = if cx.package(users[0]).zod == Zod::V3 { "zod/v3" } else { "zod/v4" };
    let respell = |source: &str| {
        let respelled = |module: &str| cx.specifier(if module == own_zod { "zod" } else { module });
        let modules = specifiers(source).map(|(_, module)| module);
        modules.fold(source.to_owned(), |text, module| {
            text.replace(&format!("from \"{module}\""), &format!("from \"{}\"", respelled(module)))
        })
    };
    let sources: Vec<_> = sources.iter().map(|source| respell(source)).collect();
    let changes = users.iter().filter_map(|file| cx.changes.get(file.path()));
    let sources =
        keep_private(sources, &changes.flat_map(|item| &item.helpers).map(|item| item.name).collect::<Vec<_>>());
    let composed = compose(&sources.iter().map(String::as_str).collect::<Vec<_>>(), dialect, users[0].style())?;
    let by_test = users.iter().all(|file| file.is_test());
    composed.modules.iter().for_each(|module| cx.depend(path, by_test, module));
    Some(format!("{HEADER}{}", composed.text))
}

/// Takes `export` off what only other helpers import.
fn keep_private(sources: Vec<String>, public: &[&str]) -> Vec<String> {
    let imports = sources.iter().flat_map(|source| source.lines()).filter(|line| line.contains(" from \"./"));
    let imported = imports.flat_map(|line| line.split([' ', ',']));
    let private: Vec<&str> = imported.filter(|name| !public.contains(name)).collect();
    let line = |line: &str| {
        let declaration = line.strip_prefix("export ").unwrap_or_default();
        let name = declaration.trim_start_matches("async ").split([' ', '(', '<', ':']).nth(1);
        if name.is_some_and(|name| private.contains(&name)) { declaration } else { line }.to_owned()
    };
    sources.iter().map(|source| source.split_inclusive('\n').map(line).collect()).collect()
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
        let style = Style { quote: '"', semicolon: ";", indent: "  ".to_owned() };
        let as_javascript =
            |source: &str| compose(&[source], Dialect { has_types: false, system: ModuleSystem::Es }, &style);
        assert!(as_javascript("f(given as a.b.$C);").is_none_or(|module| module.text == "f(given);\n"));
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/patch/typescript/compat");
        for entry in ["api", "entry"].iter().flat_map(|node| std::fs::read_dir(root.join(node)).unwrap()) {
            let path = entry.unwrap().path();
            let text = as_javascript(&std::fs::read_to_string(&path).unwrap()).map(|item| item.text);
            assert!(text.is_some(), "{}", path.display());
        }
    }
}
