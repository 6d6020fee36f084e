//! The checks of a Python package: the tools that its manifests, its settings or its CI name.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Formatter, Kind, Tools};
use crate::verify::toolchain::read;
use crate::workspace::repository_root;

/// The files in which a project names its tools, by how their names start.
const NAMING_FILES: [&str; 14] = [
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "requirements",
    "dev-requirements",
    "test-requirements",
    "Pipfile",
    ".pre-commit-config",
    "Makefile",
    "justfile",
    "ruff.toml",
    ".ruff.toml",
    "noxfile.py",
];
/// A file of settings names its tool by its own name.
const SETTINGS_FILES: [&str; 6] =
    ["ruff.toml", ".ruff.toml", "mypy.ini", ".mypy.ini", "pyrightconfig.json", "pytest.ini"];
const RUFF_FORMATS: [&str; 3] = ["ruff format", "ruff-format", "ruff.format"];
const ENDINGS: &[&str] = &[".py", ".pyi"];

/// `root` is the uv workspace's, or else the package's own folder.
pub(super) fn add(tools: &mut Tools, root: &Path) {
    let package = tools.package.folder.as_path();
    let named = naming_text(tools);
    let names =
        |tool: &str| named.split(|c: char| !c.is_alphanumeric()).any(|word| word.trim_end_matches("config") == tool);
    let uses = |tools: &mut Tools, tool: &str| {
        if !names(tool) {
            return false;
        }
        // These two read only the source, so one from outside the project's environment judges it as well.
        let stands_alone = ["ruff", "black"].contains(&tool) && tools.package.side.find(tool).is_some();
        let is_there = tools.is_installed(tool) || stands_alone;
        if !is_there {
            tools
                .missing
                .push(format!("`{tool}` was not run: the project names it, and its install does not provide it."));
        }
        is_there
    };

    if uses(tools, "pyright") {
        tools.add(Kind::Types, package, &["pyright"]);
    }
    if uses(tools, "mypy") {
        tools.add(Kind::Types, package, &mypy_words(package));
    }
    let uses_ruff = uses(tools, "ruff");
    if uses_ruff {
        tools.add(Kind::Lint, package, &["ruff", "check", "--no-fix", "--output-format=concise", "."]);
        let words = &["ruff", "check", "--fix-only", "--no-unsafe-fixes", "--force-exclude"];
        tools.formatters.push(Formatter { words, folder: root.to_owned(), endings: ENDINGS });
    }
    // Many projects lint with ruff and format with something else, or with nothing.
    let workflows = workflows(&tools.package.side.original.root);
    if uses_ruff && RUFF_FORMATS.iter().any(|words| named.contains(words) || workflows.contains(words)) {
        tools.add(Kind::Format, package, &["ruff", "format", "--check", "."]);
        let words = &["ruff", "format", "--force-exclude"];
        tools.formatters.push(Formatter { words, folder: root.to_owned(), endings: ENDINGS });
    } else if uses(tools, "black") {
        tools.add(Kind::Format, package, &["black", "--check", "--extend-exclude", r"/\.venv/", "."]);
        tools.formatters.push(Formatter { words: &["black", "--quiet"], folder: root.to_owned(), endings: ENDINGS });
    }
    if uses(tools, "pytest") {
        // Every failure is needed, whatever the project's options say about stopping at the first.
        let words = ["python", "-m", "pytest", "-rfE", "--maxfail=1000", "--continue-on-collection-errors"];
        if let Some(check) = tools.add(Kind::Tests, package, &words) {
            check.name = "pytest".to_owned();
            // The summary cuts each line at the terminal's width.
            check.launch.env.push(("COLUMNS".to_owned(), "400".to_owned()));
        }
    } else if !names("pytest") && package.join("tests/__init__.py").is_file() {
        tools.add(Kind::Tests, package, &["python", "-m", "unittest"]);
    }
}

fn mypy_words(package: &Path) -> Vec<&'static str> {
    let settings =
        ["pyproject.toml", "mypy.ini", ".mypy.ini", "setup.cfg"].map(|name| read(&package.join(name))).concat();
    let mut section = "";
    for line in settings.lines().map(str::trim) {
        if line.starts_with('[') {
            section = line;
        } else if section.ends_with("mypy]") && (line.starts_with("files") || line.starts_with("packages")) {
            return vec!["mypy", "--no-pretty"];
        }
    }
    vec!["mypy", "--no-pretty", if package.join("src").is_dir() { "src" } else { "." }]
}

/// The text of the files that may name a tool, at or above the package, without their comments.
fn naming_text(tools: &Tools) -> String {
    let mut text = String::new();
    for file in tools.folders().flat_map(files_in) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if SETTINGS_FILES.contains(&&*name) {
            text += &format!("{name}\n");
        }
        if NAMING_FILES.iter().any(|start| name.starts_with(start)) {
            text.extend(read(&file).lines().map(|line| format!("{}\n", line.split('#').next().unwrap_or(line))));
        }
    }
    text
}

/// They are read where they are, since the copy of one package does not hold them.
fn workflows(project: &Path) -> String {
    let folder = repository_root(project).unwrap_or(project).join(".github/workflows");
    files_in(&folder).iter().map(|file| read(file)).collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.is_file()).collect()
}
