//! `rules`, the pages generated from it, the ids that are promised for ever, and the help.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

use super::assert_has;
use crate::support::project::{Project, Tree, read_tree, write_tree};
use crate::support::run::{command, mcp_migrate, run};
use crate::support::testdata;
use crate::support::toolchain::require;

/// Other checkers' ids, which their users' scripts already pass to `--only` and `--skip`.
const FOREIGN_IDS: &str = "server-discover-required initialize-handshake-removed initialize-text-heuristic
    protocol-version-per-request client-info-capabilities-per-request mcp-session-id-removed
    session-dependent-lists-removed explicit-state-handles http-standard-headers cacheable-results-required
    resource-not-found-code x-mcp-header mrtr-input-required request-scoped-server-requests-only subscriptions-listen
    ping-removed logging-setlevel-replaced roots-deprecated sampling-deprecated logging-deprecated
    http-sse-transport-deprecated includecontext-values-deprecated tasks-core-to-extension extensions-capabilities
    trace-context-meta json-schema-2020-12-tools auth-iss-validation auth-application-type-dcr auth-server-binding
    auth-step-up-scopes auth-well-known-suffix auth-refresh-token-guidance";

const SUBCOMMANDS: [&str; 8] =
    ["analyze", "patch", "verify", "deprecations", "plan", "rules", "grade-client", "completions"];

fn is_updating() -> bool {
    std::env::var_os("UPDATE_FIXTURES").is_some()
}

/// Each id, and each alias with the id that it stands for.
fn names() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for rule in mcp_migrate(&["rules", "--format=json"]).exits(0).json().as_array().unwrap() {
        let id = rule["id"].as_str().unwrap();
        names.insert(id.to_owned());
        names.extend(
            rule["aliases"].as_array().unwrap().iter().map(|alias| format!("{} {id}", alias.as_str().unwrap())),
        );
    }
    names
}

#[test]
fn rule_pages_are_current() {
    let printed = |arguments: &[&str]| mcp_migrate(arguments).exits(0).stdout.into_bytes();
    let ids = names().into_iter().filter(|name| !name.contains(' '));
    let mut pages: Tree = ids.map(|id| (format!("{id}.md"), printed(&["rules", &id]))).collect();
    pages.insert("README.md".to_owned(), printed(&["rules", "--format=markdown"]));
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules");
    if is_updating() {
        let _ = std::fs::remove_dir_all(&folder);
        write_tree(&folder, &pages);
    }
    let saved = if folder.exists() { read_tree(&folder) } else { Tree::new() };
    let stale: BTreeSet<&String> =
        pages.keys().chain(saved.keys()).filter(|page| pages.get(*page) != saved.get(*page)).collect();
    assert!(stale.is_empty(), "run `UPDATE_FIXTURES=1 cargo test rule_` for {stale:?}");
}

#[test]
fn rule_ids_are_never_withdrawn() {
    let (path, names) = (testdata("formats/rule-ids.txt"), names());
    let released: BTreeSet<String> = std::fs::read_to_string(&path).unwrap().lines().map(str::to_owned).collect();
    let withdrawn: Vec<&String> = released.difference(&names).collect();
    assert!(withdrawn.is_empty(), "users' files name {withdrawn:?}; keep each, and give it a `successor` to retire it");
    if is_updating() {
        std::fs::write(&path, names.iter().map(|name| format!("{name}\n")).collect::<String>()).unwrap();
    } else {
        assert_eq!(released, names, "run `UPDATE_FIXTURES=1 cargo test rule_` to record the new ids");
    }
}

#[test]
fn other_checkers_ids_and_aliases_are_accepted() {
    let aliases = (1..=21).map(|number| format!("MCP{number:03}"));
    let all: Vec<String> = FOREIGN_IDS.split_whitespace().map(str::to_owned).chain(aliases).collect();
    Project::new(&[("a.py", "")]).patch(&["--skip", &all.join(",")]).exits(0);
    assert_eq!(mcp_migrate(&["analyze", "--list-rules"]).exits(0).stdout.matches("(MCP001)").count(), 2);
}

#[test]
fn a_page_has_its_worked_replacements_and_its_successor() {
    let page = |id| mcp_migrate(&["rules", id]).exits(0).stdout;
    assert_has(&page("request-scoped-server-requests-only"), "```go");
    assert_has(
        &page("initialize-text-heuristic"),
        "[initialize-handshake-removed](initialize-handshake-removed.md) replaces it",
    );
    assert_has(&page("mcp011"), "# resource-not-found-code");
    assert_has(&mcp_migrate(&["rules", "ping-remove"]).exits(2).stderr, "did you mean `ping-removed`?");
}

#[test]
fn each_help_has_examples_that_use_its_own_flags() {
    let flag = Regex::new(r" --[a-z-]+").unwrap();
    for subcommand in SUBCOMMANDS {
        let help = mcp_migrate(&[subcommand, "--help"]).exits(0).stdout;
        let (options, examples) = help.split_once("Examples:").unwrap();
        let own = format!("mcp-migrate {subcommand} ");
        let lines: Vec<&str> = examples.lines().filter_map(|line| line.trim().strip_prefix(&own)).collect();
        assert!(!lines.is_empty(), "{help}");
        for line in lines {
            let arguments = format!(" {line}");
            let arguments = arguments.split(" -- ").next().unwrap().split(['|', '"']).next().unwrap();
            flag.find_iter(arguments).for_each(|flag| assert_has(options, flag.as_str()));
        }
    }
}

#[test]
fn bash_completes_a_format() {
    require!("bash");
    let project = Project::new(&[]);
    project.mcp_migrate(&["completions", "bash", "--into=."]).exits(0);
    let script = "source mcp-migrate.bash; COMP_WORDS=(mcp-migrate patch --format sa); COMP_CWORD=3; \
        $(complete -p mcp-migrate | grep -o '_mcp[^ ]*') mcp-migrate sa --format; echo \"${COMPREPLY[@]}\"";
    assert_eq!(run(command("bash", &["-c", script]).current_dir(project.root())).exits(0).stdout, "sarif\n");
}

#[test]
fn there_is_a_man_page_for_each_subcommand() {
    let project = Project::new(&[]);
    project.mcp_migrate(&["completions", "man", "--into=man1"]).exits(0);
    assert_eq!(project.read("man1/mcp-migrate.1"), mcp_migrate(&["completions", "man"]).stdout);
    for subcommand in SUBCOMMANDS {
        assert_has(&project.read(&format!("man1/mcp-migrate-{subcommand}.1")), ".SH EXAMPLES");
    }
}
