//! The user's start command, read so that it runs a copy and never the project or its installed environment.

use std::path::{Path, PathBuf, is_separator};

use anyhow::{bail, ensure};

use super::original::Original;
use super::side::{Side, text};
use crate::process::Launch;
use crate::workspace::paths::{normal, slashed};

/// Programs that run whatever they are pointed at, so that it does not matter where they are installed.
const LAUNCHERS: &[&str] = &[
    "node", "npm", "npx", "pnpm", "yarn", "corepack", "bun", "bunx", "deno", "tsx", "ts-node", "uv", "poetry",
    "pipenv", "go", "cargo", "dotnet", "java", "mvn", "gradle", "ruby", "bundle", "php", "swift", "make", "just",
    "task", "sh", "bash", "zsh", "env", "nice", "timeout", "unshare", "dotenv",
];
/// Options whose value is the folder to work in.
const FOLDER_OPTIONS: [&str; 6] = ["--directory", "--project", "--prefix", "--dir", "--cwd", "-C"];
/// Other options of launchers that take a value, which is then not the program to run.
const VALUE_OPTIONS: [&str; 11] = [
    "--with",
    "--with-requirements",
    "--extra",
    "--group",
    "--package",
    "-p",
    "--python",
    "--env-file",
    "--from",
    "--workspace",
    "-w",
];
const SCRIPT_ENDINGS: [&str; 8] = ["js", "mjs", "cjs", "ts", "mts", "cts", "py", "go"];

/// The command with each path into the project made absolute where it would otherwise miss the copy.
#[derive(Clone)]
pub(super) struct Start {
    pub(super) words: Vec<String>,
    env: Vec<(String, String)>,
    /// The user's folder whose copy the command runs in.
    pub(super) folder: PathBuf,
}

impl Start {
    /// `named` is what `--path` names, and `current` the folder in which the user typed the command.
    pub(super) fn read(launch: &Launch, original: &Original, named: &Path, current: &Path) -> anyhow::Result<Self> {
        let folder = match &launch.cwd {
            Some(cwd) => resolved(&current.join(cwd)),
            None if named.is_dir() => named.to_owned(),
            None if original.holds(current) => current.to_owned(),
            None => named.parent().unwrap_or(named).to_owned(),
        };
        ensure!(
            original.holds(&folder),
            "--cwd must be inside the project, {}, since the server runs in a copy of it",
            original.root.display()
        );
        let places =
            Places { original, folder: &folder, current: if launch.cwd.is_some() { &folder } else { current } };
        let previous = std::iter::once("").chain(launch.words());
        let words = previous.zip(launch.words()).map(|(previous, word)| match word.split_once('=') {
            Some((option, value)) if !option.contains(is_separator) && !option.contains(' ') => {
                format!("{option}={}", places.anchored(option, value))
            }
            _ => places.anchored(previous, word),
        });
        let env = launch.env.iter().map(|(name, value)| (name.clone(), places.anchored("", value))).collect();
        Ok(Self { words: words.collect(), env, folder })
    }

    /// The same command with further arguments and variables.
    pub(super) fn with(&self, words: &[String], env: &[(String, String)]) -> Self {
        Self { words: [&self.words, words].concat(), env: [&self.env, env].concat(), folder: self.folder.clone() }
    }

    /// The program's name, without its folder.
    pub(super) fn program(&self) -> &str {
        self.words.first().map_or("", |program| program_name(program))
    }

    /// The values given to `option`.
    pub(super) fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        let joined = self.words.iter().filter_map(move |word| word.strip_prefix(option)?.strip_prefix('='));
        self.words.windows(2).filter(move |pair| pair[0] == option).map(|pair| pair[1].as_str()).chain(joined)
    }

    /// The folder that the command works in, once a launcher has changed to it.
    fn working_folder(&self) -> PathBuf {
        let launches = LAUNCHERS.contains(&self.program()) && !["node", "deno"].contains(&self.program());
        let option = FOLDER_OPTIONS.iter().flat_map(|option| self.values(option)).next().filter(|_| launches);
        normal(&self.folder.join(option.unwrap_or_default()))
    }

    /// The source file that the command names.
    pub(super) fn script(&self) -> Option<PathBuf> {
        let word = self.words.iter().find(|word| is_script(word))?;
        Some(normal(&self.working_folder().join(word)))
    }

    /// The place in the user's project that best tells which package is the server.
    pub(super) fn anchor(&self) -> PathBuf {
        let package =
            self.words.iter().find(|word| slashed(word.as_ref()).starts_with("./")).filter(|_| self.program() == "go");
        self.script().unwrap_or_else(|| normal(&self.working_folder().join(package.map_or("", String::as_str))))
    }

    /// The command for `side`, before its toolchain has adapted it.
    pub(super) fn launch(&self, side: &Side) -> Launch {
        let mut launch = side.command(&side.place(&self.folder), self.words.iter().map(|word| side.redirect(word)));
        launch.env.extend(self.variables(side));
        launch
    }

    pub(super) fn variables(&self, side: &Side) -> Vec<(String, String)> {
        self.env.iter().map(|(name, value)| (name.clone(), side.redirect(value))).collect()
    }

    /// Refuses, before anything is installed, a command that runs a published or unrelated server.
    pub(super) fn check_source(&self, original: &Original) -> anyhow::Result<()> {
        let has = |word: &str| self.words.iter().any(|given| given == word);
        let is_published = match self.program() {
            "uvx" => !self
                .values("--from")
                .any(|from| from.contains(['/', '.']) && original.holds(&normal(&self.folder.join(from)))),
            "pipx" | "docker" | "podman" | "pnpx" => true,
            "go" => {
                self.words.iter().skip(2).find(|word| !word.starts_with('-')).is_some_and(|word| word.contains('@'))
            }
            "pnpm" | "yarn" => has("dlx"),
            "uv" => has("tool"),
            _ => false,
        };
        ensure!(
            !is_published,
            "`{}` would run a published build, not the copy that is patched. Start the server from its source, \
             as in `node dist/index.js`, `uv run NAME` or `go run .`",
            self.program()
        );
        let place = self.anchor();
        ensure!(
            original.holds(&place),
            "{} is outside the project, {}, so it would not be patched. Name the server's folder with --path",
            place.display(),
            original.root.display()
        );
        Ok(())
    }
}

struct Places<'a> {
    original: &'a Original,
    /// Where the command will run, and where it was typed.
    folder: &'a Path,
    current: &'a Path,
}

impl Places<'_> {
    /// `word` as an absolute path if it is a path that means something else in the copy, and otherwise as it is.
    fn anchored(&self, previous: &str, word: &str) -> String {
        let (as_run, as_typed) = (normal(&self.folder.join(word)), resolved(&self.current.join(word)));
        let is_folder_option = FOLDER_OPTIONS.contains(&previous);
        if Path::new(word).has_root() {
            return if self.original.holds(&as_typed) { text(&as_typed) } else { word.to_owned() };
        }
        if !(word.contains(is_separator) || is_folder_option || as_typed.is_file()) || word.contains("://") {
            return word.to_owned();
        }
        let leads_into_folder = !self.current.starts_with(self.folder) && as_typed.starts_with(self.folder);
        match (as_run.exists(), self.original.holds(&as_run)) {
            (true, true) => word.to_owned(),
            (true, false) => text(&as_run),
            (false, _) if leads_into_folder => text(&as_typed),
            // Unless it is the server's own file, which may not have been built yet.
            (false, _) if as_typed.exists() && !is_script(word) && !previous.is_empty() => text(&as_typed),
            (false, _) => word.to_owned(),
        }
    }
}

/// `path` with the links in its folders followed. The last name stays: a virtual environment's `python` is a link.
fn resolved(path: &Path) -> PathBuf {
    let path = normal(path);
    let real = |folder: &Path| Some(dunce::canonicalize(folder).ok()?.join(path.strip_prefix(folder).ok()?));
    normal(&path.ancestors().filter(|folder| folder.is_dir()).find_map(real).unwrap_or_else(|| path.clone()))
}

fn is_script(word: &str) -> bool {
    let has_ending = Path::new(word).extension().is_some_and(|end| SCRIPT_ENDINGS.iter().any(|known| end == *known));
    has_ending && !word.starts_with('-') && !word.contains('=') && (!word.contains(' ') || Path::new(word).has_root())
}

/// Without its folder, and without the ending that programs have on Windows.
pub(super) fn program_name(word: &str) -> &str {
    let name = word.rsplit(is_separator).next().unwrap_or(word);
    match name.rsplit_once('.') {
        Some((stem, "exe" | "cmd" | "bat")) if cfg!(windows) => stem,
        _ => name,
    }
}

/// The index in `launch.args` of the program that a launcher such as `uv run` or `npx` is to run.
pub(super) fn inner_program(launch: &Launch) -> Option<usize> {
    let first = match program_name(&launch.program) {
        "uv" | "poetry" | "pipenv" => launch.args.iter().position(|word| word == "run")? + 1,
        "npm" | "pnpm" => launch.args.iter().position(|word| word == "exec")? + 1,
        "npx" | "bunx" | "uvx" | "env" => 0,
        _ => return None,
    };
    let mut words = launch.args.iter().map(String::as_str).enumerate().skip(first);
    while let Some((index, word)) = words.next() {
        match word {
            "-m" | "--module" => return None,
            _ if FOLDER_OPTIONS.contains(&word) || VALUE_OPTIONS.contains(&word) || word == "-u" => drop(words.next()),
            _ if word.starts_with('-') || word.contains('=') => {}
            _ => return Some(index),
        }
    }
    None
}

/// Refuses a command whose program is not the copy's: it would be the user's own installation.
pub(super) fn check_program(launch: &Launch, side: &Side) -> anyhow::Result<()> {
    let inner = inner_program(launch).map(|index| &launch.args[index]);
    for program in std::iter::once(&launch.program).chain(inner) {
        let is_path =
            program.contains(is_separator) && !program.starts_with('@') || program == "." || is_script(program);
        let found =
            if is_path { launch.cwd.as_ref().map(|cwd| normal(&cwd.join(program))) } else { side.find(program) };
        let name = program_name(program);
        let is_launcher = LAUNCHERS.contains(&name)
            || LAUNCHERS.iter().any(|known| name.strip_prefix(known).is_some_and(|rest| rest.starts_with('@')));
        match found {
            _ if is_launcher => {}
            Some(path) if path.starts_with(&side.folder) => {}
            Some(path) => bail!(
                "`{program}` is {}, which is not part of the copy, so it would run your own installation. Name a file or \
                 a command that the project provides. If it only launches the project, wrap it in `sh -c '…'`",
                path.display()
            ),
            None => bail!(
                "the {} copy does not provide `{program}`. Name a file or a command of the project, or make it with --install or --build",
                side.name()
            ),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verify::side::Age;
    use crate::workspace::Workspace;

    /// The command for the old copy, typed in the folder above the project. `~` stands for that folder.
    fn in_copy(command: &str) -> anyhow::Result<String> {
        let (top, _) =
            Workspace::of(&[("srv/package.json", "{}"), ("srv/main.js", ""), ("keys.json", ""), ("srv2/x.js", "")]);
        let top = top.path().canonicalize().unwrap();
        let original = Original::alone(&top.join("srv"));
        let launch = Launch::new(shlex::split(&command.replace('~', &text(&top))).unwrap());
        let start = Start::read(&launch, &original, &original.root, &top)?;
        start.check_source(&original)?;
        let side = Side::new(Age::Old, &original, Path::new("/work"));
        let launch = start.launch(&side);
        check_program(&launch, &side)?;
        Ok(launch.command_line().replace(&text(&top), "~"))
    }

    #[test]
    fn paths_into_the_project_lead_into_the_copy() {
        for (typed, run) in [
            ("node dist/index.js", "node dist/index.js"),
            ("node srv/dist/index.js", "node /work/before/srv/dist/index.js"),
            ("node ~/srv/main.js --data=~/srv/data", "node /work/before/srv/main.js --data=/work/before/srv/data"),
            ("uv run -m weather stdio", "uv run -m weather stdio"),
            ("npm --prefix srv start", "npm --prefix /work/before/srv start"),
            ("sh -c 'cd ~/srv && ls ~/srv2'", "sh -c 'cd /work/before/srv && ls ~/srv2'"),
            ("node main.js keys.json {tmp}/a http://x/y", "node main.js ~/keys.json /work/tmp/a http://x/y"),
        ] {
            assert_eq!(in_copy(typed).unwrap(), run);
        }
    }

    #[test]
    fn a_command_that_would_not_run_the_copy_is_refused() {
        for (typed, cause) in [
            ("node ~/srv2/x.js", "outside the project"),
            ("uv run --directory ~/srv2 x", "outside the project"),
            ("uvx weather", "published build"),
            ("go run example.com/server@latest", "published build"),
            ("npx -y @acme/server", "does not provide `@acme/server`"),
            ("ls", "not part of the copy"),
            ("uv run --with x ls", "not part of the copy"),
        ] {
            let error = in_copy(typed).unwrap_err().to_string();
            assert!(error.contains(cause), "{typed}: {error}");
        }
    }
}
