//! Runs the commands of `docs/guide.md` as they are written there.

use std::path::Path;

use crate::support::project::Project;
use crate::support::run::run;
use crate::support::toolchain::require;

/// Each `$ command` of the page's console blocks, with the lines shown below it.
fn transcript(page: &str) -> Vec<(&str, Vec<&str>)> {
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let mut commands: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in blocks.flat_map(str::lines) {
        match line.strip_prefix("$ ") {
            Some(command) => commands.push((command, Vec::new())),
            None => commands.last_mut().unwrap().1.push(line),
        }
    }
    commands
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn every_command_prints_what_the_guide_shows() {
    require!("node", "npm", "jq");
    let page = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/guide.md")).unwrap();
    let project = Project::from_testdata("example");
    let binaries = Path::new(env!("CARGO_BIN_EXE_mcp-migrate")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());

    let commands = transcript(&page);
    assert!(commands.len() > 5, "the guide's console blocks were not found");
    for (command, shown) in commands {
        // A command that is meant to fail says so in a comment.
        let code = command.split_once("# exits ").map_or(0, |(_, code)| code.parse().unwrap());
        let output = run(project.command("sh", &["-c", command]).env("PATH", &path)).exits(code);
        let printed = words(&(output.stdout + &output.stderr));
        for part in shown.iter().flat_map(|line| line.split('…')) {
            assert!(printed.contains(&words(part)), "`{command}` does not print {part:?}:\n{printed}");
        }
    }
}
