//! The commands to run after `patch`.

use super::Summary;
use crate::finding::shell_word;
use crate::patch::{self, Package, Plan, Status};

pub(super) fn commands(summary: &Summary<'_>, plan: &Plan) -> Vec<String> {
    if plan.groups.is_empty() {
        return Vec::new();
    }
    let is_moved = |package: &&Package| matches!(package.status(), Status::Migrated | Status::Partial);
    let moved: Vec<&Package> = plan.packages.iter().filter(is_moved).collect();
    let mut commands = Vec::new();
    if !moved.is_empty() {
        let (folder, start) = folder_and_start(summary, &moved);
        let verify = format!("mcp-migrate verify --path {folder} -- {start}");
        if !summary.written {
            commands.push(format!("Prove it on a copy: {verify}"));
        } else {
            if summary.has_history {
                commands.push(format!("Compare it with the last commit: {verify}"));
            }
            let cwd = if folder == "." { String::new() } else { format!(" --cwd {folder}") };
            commands.push(format!("Reinstall and build, then check it: mcp-migrate analyze{cwd} -- {start}"));
        }
    }
    if !summary.written {
        commands.push("Apply the diff: run this command again with --write".to_owned());
    }
    commands
}

/// The folder and the start command of the one package that moves, or placeholders.
fn folder_and_start(summary: &Summary<'_>, moved: &[&Package]) -> (String, String) {
    let [package] = moved else { return ("PACKAGE".to_owned(), "START_COMMAND".to_owned()) };
    let folder = summary.workspace.file(&package.path).map_or(package.path.as_str(), |script| script.folder());
    let start = match patch::start_command(summary.workspace, package) {
        Some(words) => words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" "),
        None => "START_COMMAND".to_owned(),
    };
    (shell_word(&summary.view.argument(folder)), start)
}
