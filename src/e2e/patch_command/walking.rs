use serde_json::json;

use super::OLD;
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::toolchain::require;

fn changed(project: &Project, flags: &[&str]) -> serde_json::Value {
    project.patch(flags).exits(0).json()["changed"].clone()
}

#[test]
fn dependencies_generated_code_and_links_are_never_edited() {
    let outside = Project::new(&[("linked.py", OLD)]);
    let project = Project::new(&[
        ("requirements.txt", ""),
        (".gitignore", "build/\n"),
        ("build/a.py", OLD),
        ("dist/a.py", OLD),
        ("env/pyvenv.cfg", ""),
        ("env/lib/a.py", OLD),
        ("node_modules/x/a.py", OLD),
        ("vendor/a.py", OLD),
        ("shop/vendor/a.py", OLD),
        ("web/tsconfig.json", "{ /* built */ \"compilerOptions\": { \"outDir\": \"./out\", } }"),
        ("web/src/index.ts", ""),
        ("web/out/a.py", OLD),
        ("published/tsconfig.json", r#"{ "compilerOptions": { "outDir": "dist" } }"#),
        ("published/dist/a.py", OLD),
    ]);
    std::os::unix::fs::symlink(outside.root(), project.path("folder")).unwrap();
    std::os::unix::fs::symlink(outside.path("linked.py"), project.path("file.py")).unwrap();
    assert_eq!(changed(&project, &[]), json!(["dist/a.py", "published/dist/a.py", "shop/vendor/a.py"]));
}

#[test]
fn a_path_with_nothing_to_read_is_an_error() {
    let project = Project::new(&[("docs/notes.md", "mcp")]);
    assert!(project.mcp_migrate(&["patch", "absent"]).exits(2).stderr.contains("cannot open absent"));
    assert!(project.mcp_migrate(&["patch", "docs"]).exits(2).stderr.contains("nothing to read"));
    assert!(project.mcp_migrate(&["patch", "docs/notes.md"]).exits(2).stderr.contains("nothing to read"));
}

#[test]
fn source_with_no_mcp_in_it_is_said_to_have_none() {
    let output = Project::new(&[("a.go", "package a\n")]).mcp_migrate(&["patch"]).exits(0);
    assert!(output.stdout.is_empty() && output.stderr.contains("no MCP SDK found in 1 source file"), "{output:?}");
}

#[test]
fn include_and_exclude_read_like_gitignore_patterns() {
    let project = Project::new(&[("a/x.py", OLD), ("a/gen/y.py", OLD), ("b/gen/z.py", OLD)]);
    assert_eq!(changed(&project, &["--exclude", "gen"]), json!(["a/x.py"]));
    assert_eq!(changed(&project, &["--include", "a/**", "--exclude", "x.*"]), json!(["a/gen/y.py"]));
    assert_eq!(changed(&project, &["--include", "./b/"]), json!(["b/gen/z.py"]));
    assert!(project.patch(&["--include", "a["]).exits(2).stderr.contains("bad --include pattern"));
    assert!(project.patch(&["--package", "nope"]).exits(2).stderr.contains("no MCP package is called `nope`"));
}

#[test]
fn paths_count_from_the_current_folder_when_git_apply_can_use_them() {
    let project = Project::new(&[("sub/a.py", OLD)]);
    assert!(project.mcp_migrate(&["patch", "sub"]).exits(0).stdout.starts_with("--- a/sub/a.py\n"));
    let elsewhere = Project::new(&[]).mcp_migrate(&["patch", project.path("sub").to_str().unwrap()]).exits(0);
    assert!(elsewhere.stdout.starts_with("--- a/a.py\n") && elsewhere.stderr.contains("run `git apply` there"));
}

#[test]
fn a_script_without_an_extension_is_read_by_its_first_line() {
    let project = Project::new(&[("bin/serve", &format!("#!/usr/bin/env python3\n{OLD}"))]);
    assert_eq!(changed(&project, &[]), json!(["bin/serve"]));
}

#[test]
fn a_file_past_a_limit_is_named() {
    let deep = format!("{OLD}x = {}{}\n", "[".repeat(600), "]".repeat(600));
    let large = format!("{OLD}{}", "x = 1\n".repeat(400_000));
    let output = Project::new(&[("deep.py", &deep), ("large.py", &large)]).patch(&["--check"]).exits(1);
    let findings = output.findings();
    let said = |file: &str, limit: &str| {
        findings
            .iter()
            .any(|finding| finding["source"]["ref"] == file && finding["message"].as_str().unwrap().contains(limit))
    };
    assert!(said("deep.py", "500 levels") && said("large.py", "2 MB"), "{findings:?}");
}

#[test]
fn source_that_git_tracks_is_read_even_when_a_pattern_matches_it() {
    require!("git");
    let project =
        Project::new(&[(".gitignore", "lib/\ndist/\n"), ("src/lib/a.py", OLD), ("dist/a.py", OLD), ("lib/a.py", OLD)]);
    run(&mut project.command("git", &["init", "--quiet"])).exits(0);
    run(&mut project.command("git", &["add", "--force", "src", "dist"])).exits(0);
    assert_eq!(changed(&project, &[]), json!(["src/lib/a.py"]));
}
