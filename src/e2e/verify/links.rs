//! Whatever links a project holds, nothing outside the copies is changed.

use std::os::unix::fs::symlink;

use super::verify;
use crate::support::project::Project;
use crate::support::run::run;
use crate::support::toolchain::require;

const COMMIT: &str = "git init -q && git add -f . && git -c user.name=a -c user.email=a@example.invalid commit -qm old";

/// Runs `script` as the install of the old copy, and returns what it printed. It stands for any code that writes there.
fn install(project: &Project, flags: &[&str], script: &str) -> String {
    let script = format!("{script}; exit 1");
    run(verify(project).args(flags).args(["--install", &script, "--", "node", "server.js"])).exits(2).stderr
}

#[test]
fn what_a_link_names_outside_the_project_can_be_read_and_is_never_written() {
    let project = Project::from_testdata("verify/node/before");
    let outside = Project::new(&[("data/notes", "a year of notes\n"), ("settings", "mine"), ("deeper/file", "mine")]);
    symlink(outside.path("data"), project.path("data")).unwrap();
    symlink(outside.path("data"), project.path("same")).unwrap();
    symlink("data", project.path("chain")).unwrap();
    symlink(outside.path("settings"), project.path("settings")).unwrap();
    symlink(outside.path("missing"), project.path("dangling")).unwrap();
    symlink(outside.path("deeper"), outside.path("data/deeper")).unwrap();
    symlink(outside.path("data"), outside.path("deeper/circle")).unwrap();
    symlink(project.root(), outside.path("data/back")).unwrap();
    symlink("..", project.path("above")).unwrap();
    let before = (project.tree(), outside.tree());

    let files = "data/notes same/new chain/other settings dangling data/deeper/file data/back/server.js";
    let log =
        install(&project, &[], &format!("cat data/notes; for file in {files}; do echo x > $file; done; ls chain"));

    assert!(log.contains("| a year of notes") && log.contains("| new"), "{log}");
    assert_eq!(log.matches("the copies lack the link").count(), 2, "{log}");
    assert_eq!((project.tree(), outside.tree()), before);
}

#[test]
fn going_back_to_a_revision_deletes_nothing_behind_a_link() {
    require!("git");
    let (project, outside) = (Project::from_testdata("verify/node/before"), Project::new(&[("notes", "a year")]));
    project.write("data/notes", "seed");
    run(&mut project.command("sh", &["-c", &format!("{COMMIT} && rm -r data && echo data > .gitignore")])).exits(0);
    symlink(outside.root(), project.path("data")).unwrap();

    assert!(install(&project, &["--base", "HEAD"], "cat data/notes").contains("| seed"));
    assert_eq!(outside.read("notes"), "a year");
}

#[test]
fn a_link_that_only_the_old_version_holds_stays_inside_too() {
    require!("git");
    let (project, outside) = (Project::from_testdata("verify/node/before"), Project::new(&[("notes", "a year")]));
    let older = Project::from_testdata("verify/node/before");
    for name in ["data", "node_modules"] {
        symlink(outside.root(), project.path(name)).unwrap();
        symlink(outside.root(), older.path(name)).unwrap();
    }
    run(&mut project.command("sh", &["-c", &format!("{COMMIT} && rm data node_modules")])).exits(0);

    for base in ["HEAD", older.root().to_str().unwrap()] {
        let log = install(&project, &["--base", base], "cat data/notes; rm -f data/notes node_modules/notes");
        assert!(log.contains("| a year"), "{log}");
        assert_eq!(outside.read("notes"), "a year");
    }
}

#[test]
fn an_install_script_finds_no_repository_to_put_hooks_in() {
    require!("git");
    let (project, home) = (Project::from_testdata("verify/node/before"), Project::new(&[("tmp/keep", "")]));
    run(&mut home.command("git", &["init", "-q"])).exits(0);
    let before = home.tree();
    for (name, value) in [("TMPDIR", home.path("tmp")), ("GIT_DIR", home.path(".git"))] {
        let script = "git config core.hooksPath .husky; exit 1";
        run(verify(&project).env(name, value).args(["--install", script, "--", "node", "server.js"])).exits(2);
        assert_eq!(home.tree(), before, "{name}");
    }
}
