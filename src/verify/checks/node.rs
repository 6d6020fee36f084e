//! The checks of an npm package: its own scripts first, and otherwise the tools that it installs and configures.

use std::fs;
use std::path::Path;

use super::{Formatter, Kind, Tools};
use crate::verify::toolchain::package_json;

/// The usual names of each kind of script, the likeliest to only check first.
const SCRIPTS: [(Kind, &[&str]); 4] = [
    (Kind::Types, &["typecheck", "type-check", "check-types", "check:types", "types:check", "lint:types", "tsc"]),
    (Kind::Lint, &["lint:check", "check:lint", "lint:ci", "lint", "eslint"]),
    (Kind::Format, &["format:check", "format-check", "check:format", "check-format", "fmt:check", "prettier:check"]),
    (Kind::Tests, &["test", "test:unit"]),
];
/// A script with one of these words changes files, never ends, or is the placeholder of `npm init`.
const NOT_A_CHECK: [&str; 6] = ["--fix", "--write", "--apply", "--watch", "--watchAll", "specified\""];

const PRETTIER: &[&str] = &["prettier", "--write", "--ignore-unknown"];
const BIOME: &[&str] = &["biome", "format", "--write", "--no-errors-on-unmatched", "--files-ignore-unknown=true"];
/// Part of a project's style, such as the order of imports, is in the rules of its linter.
const ESLINT: &[&str] = &["eslint", "--fix"];
const BIOME_FIXES: &[&str] = &["biome", "check", "--write", "--formatter-enabled=false", "--no-errors-on-unmatched"];
const SCRIPT_ENDINGS: &[&str] = &[".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"];

/// `root` is the workspace's, or else the package's own folder.
pub(super) fn add(tools: &mut Tools, root: &Path) {
    let package = tools.package.folder.as_path();
    add_scripts(tools, package);

    let uses = |tools: &Tools, program: &str, starts: &[&str]| {
        tools.is_installed(program) && tools.folders().any(|folder| is_configured(folder, program, starts))
    };
    if !tools.has(Kind::Types) && tools.is_installed("tsc") && package.join("tsconfig.json").is_file() {
        tools.add(Kind::Types, package, &["tsc", "--noEmit"]);
    }
    let uses_biome = uses(tools, "biome", &["biome.json"]);
    let uses_eslint = uses(tools, "eslint", &["eslint.config.", ".eslintrc"]);
    if !tools.has(Kind::Lint) && uses_eslint {
        tools.add(Kind::Lint, package, &["eslint", "."]);
    } else if !tools.has(Kind::Lint) && uses_biome {
        tools.add(Kind::Lint, package, &["biome", "lint", "--max-diagnostics=1000", "."]);
    }
    if uses_eslint {
        tools.formatters.push(Formatter { words: ESLINT, folder: package.to_owned(), endings: SCRIPT_ENDINGS });
    } else if uses_biome {
        tools.formatters.push(Formatter { words: BIOME_FIXES, folder: root.to_owned(), endings: SCRIPT_ENDINGS });
    }
    if uses(tools, "prettier", &[".prettierrc", "prettier.config."]) {
        // Prettier reads only the ignore file of the folder that it runs in.
        let has_own_ignores = package.join(".prettierignore").is_file();
        let folder = if has_own_ignores { package } else { root };
        if !tools.has(Kind::Format) {
            let inner = package.strip_prefix(folder).ok().and_then(Path::to_str).filter(|inner| !inner.is_empty());
            tools.add(Kind::Format, folder, &["prettier", "--check", inner.unwrap_or(".")]);
        }
        tools.formatters.push(Formatter { words: PRETTIER, folder: folder.to_owned(), endings: &[] });
    } else if uses_biome {
        if !tools.has(Kind::Format) {
            tools.add(Kind::Format, package, &["biome", "format", "--max-diagnostics=1000", "."]);
        }
        tools.formatters.push(Formatter { words: BIOME, folder: root.to_owned(), endings: &[] });
    }
    // What the package lacks, its workspace may do for all members at once.
    add_scripts(tools, root);
}

fn add_scripts(tools: &mut Tools, folder: &Path) {
    let manifest = package_json(folder);
    let only_checks = |name: &&&str| {
        let script = manifest["scripts"][**name].as_str();
        script.is_some_and(|script| !script.split_whitespace().any(|word| NOT_A_CHECK.contains(&word)))
    };
    let manager = tools.package.toolchain.as_ref().map_or("npm", |toolchain| toolchain.manager());
    for (kind, names) in SCRIPTS {
        if let Some(name) = names.iter().find(only_checks)
            && !tools.has(kind)
        {
            tools.add(kind, folder, &[manager, "run", name]);
        }
    }
}

/// Whether `folder` has a file of settings for `program`, a key for it in its manifest, or a script that runs it.
fn is_configured(folder: &Path, program: &str, starts: &[&str]) -> bool {
    let mut names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let manifest = package_json(folder);
    names.any(|name| starts.iter().any(|start| name.to_string_lossy().starts_with(start)))
        || !manifest[program].is_null()
        || manifest["scripts"].to_string().contains(&format!("{program} "))
}
