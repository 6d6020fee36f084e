//! Reads dependencies from the manifests of ecosystems that `patch` recognises but does not edit.

mod cargo;
mod composer;
mod jvm;
mod nuget;
mod ruby;
mod swift;
#[cfg(test)]
mod tests;
mod xml;

/// A dependency as one manifest declares it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Dependency {
    pub(crate) name: String,
    /// The version or range; `None` when no file that was read gives one.
    pub(crate) requirement: Option<String>,
    pub(crate) offset: usize,
}

/// A manifest, with the files that it can inherit versions from.
pub(crate) struct Manifest<'a> {
    pub(crate) name: &'a str,
    pub(crate) text: &'a str,
    /// The texts of [`Ecosystem::shared_files`] in its folder and those above, nearest first.
    pub(crate) shared: &'a [&'a str],
}

impl<'a> Manifest<'a> {
    /// The manifest's own text, then the shared ones.
    fn texts(&self) -> impl Iterator<Item = &'a str> {
        std::iter::once(self.text).chain(self.shared.iter().copied())
    }
}

/// How one package manager declares and locks dependencies.
pub(crate) struct Ecosystem {
    pub(crate) name: &'static str,
    /// Whether a file of this name is a manifest.
    pub(crate) is_manifest: fn(&str) -> bool,
    pub(crate) shared_files: &'static [&'static str],
    /// The manifest's dependencies, or why it cannot be read.
    pub(crate) dependencies: fn(&Manifest<'_>) -> Result<Vec<Dependency>, String>,
    /// Paths from the manifest's folder or one above it.
    pub(crate) lock_files: &'static [&'static str],
    /// The versions of a package in the text of a lock file.
    pub(crate) locked: fn(&str, &str) -> Vec<String>,
}

pub(crate) const ECOSYSTEMS: [&Ecosystem; 6] =
    [&cargo::CARGO, &nuget::NUGET, &jvm::MAVEN, &ruby::RUBYGEMS, &composer::COMPOSER, &swift::SWIFTPM];

/// The lines of a build script that are not comments, each with its offset.
fn code_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (mut end, mut in_comment) = (0, false);
    text.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        let code = line.trim_start();
        let skip = in_comment || ["//", "/*", "#"].iter().any(|mark| code.starts_with(mark));
        in_comment = (in_comment || code.starts_with("/*")) && !code.contains("*/");
        (!skip).then_some((end - code.len(), code.trim_end()))
    })
}

/// The quoted strings on a line, up to a comment.
fn quoted(line: &str) -> Vec<&str> {
    let mut strings = Vec::new();
    let mut rest = line;
    while let Some(start) = rest.find(['"', '\'']) {
        let (before, quote, after) = (&rest[..start], &rest[start..=start], &rest[start + 1..]);
        if before.contains('#') || before.contains("//") {
            break;
        }
        let Some((string, tail)) = after.split_once(quote) else { break };
        strings.push(string);
        rest = tail;
    }
    strings
}

fn is_version(text: &str) -> bool {
    text.trim_start_matches(['~', '>', '<', '=', '!', ' ']).starts_with(|c: char| c.is_ascii_digit())
}

/// The `version` of each entry called `name` in a lock file's list of packages.
fn versions_in(packages: &serde_json::Value, name: &str) -> Vec<String> {
    let entries = packages.as_array().into_iter().flatten().filter(|entry| entry["name"] == name);
    entries.filter_map(|entry| entry["version"].as_str().map(str::to_owned)).collect()
}
