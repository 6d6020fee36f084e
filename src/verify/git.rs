//! Reads the user's repository. Nothing here writes to it, not even to its index.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // A repository's own settings must not get to run a program, and its hooks are not for our copies.
    command.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false"]);
    command.current_dir(folder).stdin(Stdio::null()).env("GIT_OPTIONAL_LOCKS", "0");
    command
}

fn read(command: &mut Command) -> anyhow::Result<String> {
    let output = command.output().context("git could not be run")?;
    ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The tracked files below `root`; none outside a repository.
pub(super) fn tracked(root: &Path) -> BTreeSet<PathBuf> {
    let names = read(git(root).args(["ls-files", "-z"])).unwrap_or_default();
    names.split_terminator('\0').map(|name| root.join(name)).collect()
}

/// Whether a committed file below `root` has been edited since.
pub(super) fn has_edits(root: &Path) -> bool {
    let status = read(git(root).args(["status", "--porcelain", "--untracked-files=no", "--", "."]));
    status.is_ok_and(|lines| lines.lines().any(|line| line.starts_with('M') || line.starts_with(" M")))
}

/// Turns `copy`, a copy of `root`, into what `root` was at `revision`. Ignored files such as `.env` stay.
pub(super) fn rewind(root: &Path, revision: &str, copy: &Path, index: &Path) -> anyhow::Result<()> {
    let tree = read(git(root).args(["rev-parse", "--verify", "--end-of-options", &format!("{revision}:./")]))
        .with_context(|| {
            format!("`{revision}` is neither a folder nor a git revision that holds {}", root.display())
        })?;
    let names = read(git(root).args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]))?;
    for name in names.split_terminator('\0') {
        // A submodule is listed too, and stays as it is.
        let _ = std::fs::remove_file(copy.join(name));
    }
    let repository = read(git(root).args(["rev-parse", "--absolute-git-dir"]))?;
    let places = [
        ("GIT_DIR", OsStr::new(repository.trim_end())),
        ("GIT_WORK_TREE", copy.as_ref()),
        ("GIT_INDEX_FILE", index.as_ref()),
    ];
    read(git(copy).envs(places).args(["read-tree", "--no-sparse-checkout", tree.trim()]))?;
    read(git(copy).envs(places).args(["checkout-index", "--all", "--force"])).map(drop)
}
