//! The commands to run after `patch`.

use super::Summary;
use crate::finding::shell_word;
use crate::patch::{self, Package, Plan, Status};

pub(super) fn commands(summary: &Summary<'_>, plan: &Plan) -> Vec<String> {
    let mut commands = for_the_diff(summary, plan);
    commands.extend(for_what_stays(summary, plan));
    commands
}

/// A package that cannot move can still serve new clients through the bridge.
fn for_what_stays(summary: &Summary<'_>, plan: &Plan) -> Option<String> {
    let stays = |package: &&Package| matches!(package.status(), Status::Held | Status::Unsupported);
    let staying: Vec<&Package> = plan.packages.iter().filter(stays).collect();
    if staying.is_empty() {
        return None;
    }
    let (folder, start) = folder_and_start(summary, &staying);
    let cwd = if folder == "." { String::new() } else { format!(" --cwd {folder}") };
    Some(format!("Serve new clients from a server that does not move: mcp-migrate bridge{cwd} -- {start}"))
}

fn for_the_diff(summary: &Summary<'_>, plan: &Plan) -> Vec<String> {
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

/// The folder and the start command of the one package, or placeholders if there are several.
fn folder_and_start(summary: &Summary<'_>, packages: &[&Package]) -> (String, String) {
    let [package] = packages else { return ("PACKAGE".to_owned(), "START_COMMAND".to_owned()) };
    let folder = summary.workspace.file(&package.path).map_or(package.path.as_str(), |script| script.folder());
    let start = match patch::start_command(summary.workspace, package) {
        Some(words) => words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" "),
        None => "START_COMMAND".to_owned(),
    };
    (shell_word(&summary.view.argument(folder)), start)
}
