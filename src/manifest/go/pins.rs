//! Finds the Go version that a Dockerfile, a CI file or a version manager asks for.

use std::sync::LazyLock;

use regex::Regex;

use super::GoVersion;

/// What comes before the version, or the list of versions, on a line that pins Go.
static PIN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let image = r"\b(?:golang|cimg/go|devcontainers/go|go-toolset):";
    let setting = r"\b(?i:go(?:lang)?[-_]?version)s?\s*[:=]\s*|^\s*go(?:lang)?(?:\s*[:=]\s*|\s+)";
    Regex::new(&format!(r#"(?:{image}|{setting})(?<versions>(?:[\["', ]*1\.\d+(?:\.\d+|\.x)?)+)"#)).ok()
});

/// Whether a file of this name can choose the Go toolchain.
pub(crate) fn may_pin_go(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let in_ci_folder = [".github/workflows/", ".github/actions/", ".circleci/"];
    let exact = [".go-version", ".tool-versions", "mise.toml", ".mise.toml", ".gitlab-ci.yml", ".travis.yml"];
    name.contains("dockerfile")
        || name.contains("containerfile")
        || exact.contains(&name.as_str())
        || in_ci_folder.iter().any(|folder| path.contains(folder))
}

/// The lowest version on each line that pins Go, with its offset.
pub(crate) fn toolchain_pins(path: &str, text: &str) -> Vec<(usize, GoVersion)> {
    if path.ends_with(".go-version") {
        return GoVersion::parse(text.trim()).map(|version| (0, version)).into_iter().collect();
    }
    let mut end = 0;
    let pin = |line: &str| {
        end += line.len();
        let code = line.split('#').next()?;
        let versions = PIN.as_ref()?.captures(code)?.name("versions")?;
        let words = versions.as_str().split(['[', '"', '\'', ',', ' ']);
        let lowest = words.filter_map(|word| GoVersion::parse(word.trim_end_matches(".x"))).min()?;
        Some((end - line.len() + versions.start(), lowest))
    };
    text.split_inclusive('\n').filter_map(pin).collect()
}
