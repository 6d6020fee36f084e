//! `mcp-migrate.toml`.

mod packages;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use serde::{Deserialize, Deserializer};

use super::servers::{Command, Server, Variables};
use super::{FailOn, Strictness};
use crate::catalog;
use crate::edit::lines;
use crate::finding::{Redactor, shorten};
use crate::workspace;
pub(crate) use packages::PackageSettings;
use packages::PackageTable;

pub(crate) const FILE_NAME: &str = "mcp-migrate.toml";
const VERSION: i64 = 1;
const MAX_BYTES: usize = 1 << 20;

/// The default is what applies without a file.
#[derive(Default)]
pub(crate) struct Config {
    /// The file's folder, which its paths and patterns start from.
    pub(crate) folder: PathBuf,
    pub(crate) fail_on: Option<FailOn>,
    pub(crate) strictness: Option<Strictness>,
    pub(crate) exclude: Vec<String>,
    pub(crate) baseline: Option<PathBuf>,
    /// The reason for each skipped rule, by its id.
    pub(crate) skip: BTreeMap<&'static str, String>,
    targets: BTreeMap<String, TargetTable>,
    packages: BTreeMap<String, PackageTable>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: Option<i64>,
    fail_on: Option<FailOn>,
    gate: Option<Strictness>,
    #[serde(default)]
    exclude: Vec<String>,
    baseline: Option<PathBuf>,
    #[serde(default, deserialize_with = "reasons")]
    skip: BTreeMap<String, String>,
    #[serde(default)]
    targets: BTreeMap<String, TargetTable>,
    #[serde(default)]
    packages: BTreeMap<String, PackageTable>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct TargetTable {
    command: Option<Command>,
    cwd: Option<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    url: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
}

impl Config {
    /// The nearest file at or above `start`, looking no further than the repository's root.
    pub(crate) fn discover(start: &Path) -> anyhow::Result<Self> {
        let start = dunce::canonicalize(start).unwrap_or_default();
        for folder in start.ancestors() {
            if folder.join(FILE_NAME).is_file() {
                return Self::load(&folder.join(FILE_NAME));
            }
            if folder.join(".git").exists() {
                break;
            }
        }
        Ok(Self::default())
    }

    pub(crate) fn load(path: &Path) -> anyhow::Result<Self> {
        let text = workspace::read(path)?;
        let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
        Self::parse(&text, folder).with_context(|| format!("cannot use {}", path.display()))
    }

    fn parse(text: &str, folder: PathBuf) -> anyhow::Result<Self> {
        ensure!(text.len() <= MAX_BYTES, "it is larger than 1 MB");
        check_version(text)?;
        let document: Document = toml_edit::de::from_str(text).map_err(|error| explain(&error, text))?;
        let mut skip = BTreeMap::new();
        for (name, reason) in &document.skip {
            ensure!(!reason.trim().is_empty(), "[skip] gives no reason for `{name}`; say why it does not apply");
            let rules = catalog::resolve(name).context("in [skip]")?;
            skip.extend(rules.iter().map(|rule| (rule.id, reason.trim().to_owned())));
        }
        for (name, target) in &document.targets {
            ensure!(target.command.is_some() || target.url.is_some(), "target `{name}` needs a `command` or a `url`");
        }
        Ok(Self {
            fail_on: document.fail_on,
            strictness: document.gate,
            exclude: document.exclude,
            baseline: document.baseline.map(|path| folder.join(path)),
            skip,
            targets: document.targets,
            packages: document.packages,
            folder,
        })
    }

    pub(crate) fn target_names(&self) -> Vec<&str> {
        self.targets.keys().map(String::as_str).collect()
    }

    /// The only way to a target: anyone may have written the file, so nothing in it runs until the user names it.
    pub(crate) fn target(&self, name: &str) -> anyhow::Result<Server> {
        let Some(table) = self.targets.get(name) else {
            ensure!(!self.targets.is_empty(), "no target is called `{name}`; add [targets.{name}] to {FILE_NAME}");
            bail!("no target is called `{name}`; {FILE_NAME} has {}", self.target_names().join(", "));
        };
        let server = Server {
            command: table.command.clone(),
            cwd: table.cwd.clone(),
            env: table.env.clone().into_iter().collect(),
            url: table.url.clone(),
            headers: table.headers.clone().into_iter().collect(),
        };
        server.expanded(&Variables::of_process(&self.folder)).with_context(|| format!("cannot use target `{name}`"))
    }
}

/// Comes first, since a later version's keys would otherwise be called typos.
fn check_version(text: &str) -> anyhow::Result<()> {
    let version = toml_edit::Document::parse(text).ok().and_then(|document| document.get("version")?.as_integer());
    let version = version.unwrap_or(VERSION);
    ensure!(version == VERSION, "it has version {version}, and this release reads {VERSION}; upgrade mcp-migrate");
    Ok(())
}

fn reasons<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, String>, D::Error> {
    let hint = "`skip` is a table with a reason for each rule, as in [skip] then ping-removed = \"why\"";
    BTreeMap::deserialize(deserializer).map_err(|_| serde::de::Error::custom(hint))
}

/// Names the line without quoting it, since it may hold a token.
fn explain(error: &toml_edit::de::Error, text: &str) -> anyhow::Error {
    let line = error.span().map(|span| format!("line {}: ", lines::line_number(text, span.start.min(text.len()))));
    let message = error
        .message()
        .trim()
        .replace("unknown field", "unknown key")
        .replace("unknown variant", "unknown value")
        .replace("i64", "a number");
    // serde lists the name that it met, and then those that it knows.
    let mut names = message.split('`').skip(1).step_by(2);
    let meant =
        names.next().filter(|_| message.starts_with("unknown")).and_then(|typed| catalog::nearest(typed, names));
    let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
    anyhow!("{}{}{hint}", line.unwrap_or_default(), shorten(&Redactor::default().scrub(&message), 300))
}
