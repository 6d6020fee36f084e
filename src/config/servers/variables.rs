//! `${…}` references, in the spellings of the different clients.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Context, bail};
use serde_json::Value;

use super::{Command, Server};
use crate::workspace;

pub(in crate::config) struct Variables {
    pub(super) project: PathBuf,
    pub(super) environment: BTreeMap<String, String>,
    /// The defaults of VS Code's prompts, by id.
    pub(super) inputs: BTreeMap<String, String>,
    /// Whether `$NAME` is a reference too, as it is for Gemini. Other clients send it as typed.
    pub(super) expands_bare_names: bool,
}

impl Variables {
    pub(in crate::config) fn of_process(project: &Path) -> Self {
        let pairs =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self {
            project: project.to_owned(),
            environment: pairs.collect(),
            inputs: BTreeMap::new(),
            expands_bare_names: false,
        }
    }

    pub(super) fn add_inputs(&mut self, inputs: Option<&Value>) {
        let default = |input: &Value| Some((input["id"].as_str()?.to_owned(), input["default"].as_str()?.to_owned()));
        self.inputs.extend(inputs.and_then(Value::as_array).into_iter().flatten().filter_map(default));
    }

    /// The `NAME=VALUE` lines of an entry's `envFile`.
    pub(super) fn env_file(&self, path: &str) -> anyhow::Result<Vec<(String, String)>> {
        let path = Expansion { variables: self, own: &[], taken: Vec::new() }.text(path)?;
        // The dotenv crates expand `$`, cut a value at `#` or refuse a stray line, and so would change what a server gets.
        let setting = |line: &str| {
            let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
            let value = value.trim();
            let quoted =
                ['"', '\''].into_iter().find_map(|quote| Some(value.strip_prefix(quote)?.rsplit_once(quote)?.0));
            let value = quoted.unwrap_or_else(|| value.split(" #").next().unwrap_or_default().trim_end());
            is_name(name.trim()).then(|| (name.trim().to_owned(), value.to_owned()))
        };
        Ok(workspace::read(&self.project.join(path))?.lines().filter_map(setting).collect())
    }
}

impl Server {
    /// With every reference replaced, and its command set to start in the project's folder.
    pub(in crate::config) fn expanded(self, variables: &Variables) -> anyhow::Result<Self> {
        let mut expansion = Expansion { variables, own: &[], taken: Vec::new() };
        let (mut env, headers) = (expansion.pairs(&self.env)?, expansion.pairs(&self.headers)?);
        let url = self.url.map(|url| expansion.text(&url)).transpose()?;
        let cwd = variables.project.join(expansion.text(&self.cwd.unwrap_or_default())?);
        let mut expansion = Expansion { own: &env, taken: Vec::new(), ..expansion };
        let command = self.command.map(|command| expansion.command(command)).transpose()?;
        // The server inherits these anyway. Naming them makes reports mask their values in the command line.
        let taken = expansion.taken;
        env.splice(0..0, taken.into_iter().filter(|(_, value)| !Path::new(value).is_absolute()));
        let cwd = command.is_some().then(|| cwd.components().as_path().to_string_lossy().into_owned());
        Ok(Self { command, cwd, env, url, headers })
    }
}

struct Expansion<'v> {
    variables: &'v Variables,
    /// The server's own environment. A reference to one of these is for the server to expand.
    own: &'v [(String, String)],
    /// What was read from our environment.
    taken: Vec<(String, String)>,
}

impl Expansion<'_> {
    fn command(&mut self, command: Command) -> anyhow::Result<Command> {
        // A line is split first, so that a value with spaces or quotes stays one word.
        let words = match command {
            Command::Line(line) if !self.has_reference(&line) => return Ok(Command::Line(line)),
            Command::Line(line) => crate::finding::shell_words(&line).context("its command has an unclosed quote")?,
            Command::Words(words) => words,
        };
        Ok(Command::Words(words.iter().map(|word| self.text(word)).collect::<Result<_, _>>()?))
    }

    fn has_reference(&self, text: &str) -> bool {
        text.contains(if self.variables.expands_bare_names { "$" } else { "${" })
    }

    fn pairs(&mut self, pairs: &[(String, String)]) -> anyhow::Result<Vec<(String, String)>> {
        pairs.iter().map(|(name, value)| Ok((name.clone(), self.text(value)?))).collect()
    }

    /// One pass: a value that itself looks like a reference stays as it is.
    fn text(&mut self, mut rest: &str) -> anyhow::Result<String> {
        let mut expanded = String::new();
        if let Some(home) = std::env::home_dir().filter(|_| rest.starts_with("~/")) {
            (expanded, rest) = (home.to_string_lossy().into_owned(), &rest[1..]);
        }
        while let Some(dollar) = rest.find('$') {
            let (reference, length) = self.reference_at(&rest[dollar..]);
            let value = reference.map(|reference| self.value(reference)).transpose()?.flatten();
            expanded += &rest[..dollar];
            expanded += value.as_deref().unwrap_or(&rest[dollar..dollar + length]);
            rest = &rest[dollar + length..];
        }
        Ok(expanded + rest)
    }

    /// The reference that the `$` at the start of `text` opens, if any, and how much of the text that settles.
    fn reference_at<'t>(&self, text: &'t str) -> (Option<&'t str>, usize) {
        if let Some(opened) = text.strip_prefix("${") {
            return opened
                .split_once('}')
                .map_or((None, text.len()), |(inner, _)| (Some(inner), inner.len() + "${}".len()));
        }
        let name = text[1..].split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
        (self.variables.expands_bare_names.then_some(name), name.len() + 1)
    }

    /// `None` for what is not ours to replace, such as a variable of a shell script.
    fn value(&mut self, reference: &str) -> anyhow::Result<Option<String>> {
        let Variables { project, inputs, .. } = self.variables;
        let shown = |path: &Path| Some(path.to_string_lossy().into_owned());
        Ok(match (reference, reference.split_once(':')) {
            ("workspaceFolder" | "workspaceRoot" | "cwd", _) => shown(project),
            ("workspaceFolderBasename", _) => shown(Path::new(project.file_name().unwrap_or_default())),
            ("userHome", _) => shown(&std::env::home_dir().context("there is no home folder for ${userHome}")?),
            ("pathSeparator" | "/", _) => Some(MAIN_SEPARATOR.to_string()),
            (_, Some(("env", name))) => Some(self.required(name)?),
            (_, Some(("input", id))) => {
                let name =
                    format!("MCP_MIGRATE_INPUT_{}", id.to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_"));
                let answer = self.take(&name).or_else(|| inputs.get(id).cloned());
                Some(answer.with_context(|| format!("it asks for the input `{id}`; put the answer in {name}"))?)
            }
            (_, Some(("config" | "command" | "workspaceFolder", _))) => {
                bail!("only the editor knows ${{{reference}}}; probe this server by its command or URL")
            }
            (_, Some((name, default))) if default.starts_with('-') => {
                Some(self.take(name).filter(|value| !value.is_empty()).unwrap_or_else(|| default[1..].to_owned()))
            }
            (name, _) if !is_name(name) || self.own.iter().any(|(own, _)| own == name) => None,
            (name, _) if name.contains(char::is_lowercase) => self.take(name),
            (name, _) => Some(self.required(name)?),
        })
    }

    fn required(&mut self, name: &str) -> anyhow::Result<String> {
        self.take(name).with_context(|| format!("it needs the variable {name}, which is not set; export it"))
    }

    fn take(&mut self, name: &str) -> Option<String> {
        let value = self.variables.environment.get(name)?;
        self.taken.push((name.to_owned(), value.clone()));
        Some(value.clone())
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
