use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{OLD, new};
use crate::support::project::{Project, Tree};
use crate::support::run::run;
use crate::support::toolchain::require;

#[test]
fn only_write_writes_and_check_fails_until_it_has() {
    let project = Project::new(&[("a.py", OLD)]);
    assert_eq!(project.patch(&["--allow-pending"]).exits(0).json()["written"], false);
    project.patch(&["--check"]).exits(1);
    assert_eq!(project.read("a.py"), OLD);
    assert_eq!(project.patch(&["--write"]).exits(0).json()["written"], true);
    assert_eq!(project.tree(), [("a.py".to_owned(), new().into_bytes())].into());
    assert_eq!(project.patch(&["--check"]).exits(0).json()["changed"], json!([]));
}

#[test]
fn files_as_people_save_them_keep_every_other_byte() {
    require!("git");
    let saved = |text: &str| -> Tree {
        let latin1 = [b"# coding: latin-1\n# caf\xe9\n", text.as_bytes()].concat();
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        [
            ("crlf.py", text.replace('\n', "\r\n").into_bytes()),
            ("mixed.py", text.replacen('\n', "\r\n", 1).into_bytes()),
            ("bom.py", format!("\u{feff}{text}").into_bytes()),
            ("tabs.py", text.replace("    ", "\t").into_bytes()),
            ("unended.py", text.trim_end().into()),
            ("latin1.py", latin1),
            ("utf16.py", utf16),
            ("mes données/\"serveur\" 服务.py", text.into()),
        ]
        .map(|(name, bytes)| (name.to_owned(), bytes))
        .into()
    };
    let (project, twin, scratch) =
        (Project::from_tree(&saved(OLD)), Project::from_tree(&saved(OLD)), Project::new(&[]));
    let diff = scratch.path("change.diff");
    project.mcp_migrate(&["patch", "--output", diff.to_str().unwrap()]).exits(0);
    run(twin.command("git", &["-c", "core.autocrlf=false", "apply"]).arg(&diff)).exits(0);
    project.patch(&["--write"]).exits(0);
    assert!(project.tree() == saved(&new()) && twin.tree() == project.tree());
}

#[test]
fn the_mode_is_kept_and_a_read_only_file_stops_only_itself() {
    let project = Project::new(&[("run.py", OLD), ("frozen.py", OLD)]);
    fs::set_permissions(project.path("run.py"), Permissions::from_mode(0o750)).unwrap();
    fs::set_permissions(project.path("frozen.py"), Permissions::from_mode(0o444)).unwrap();
    let output = project.patch(&["--write"]).exits(2);
    assert!(output.stderr.contains("frozen.py is read-only"), "{output:?}");
    assert_eq!(output.json()["changed"], json!(["run.py"]));
    assert_eq!((project.read("run.py"), project.read("frozen.py")), (new(), OLD.to_owned()));
    assert_eq!(fs::metadata(project.path("run.py")).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_second_run_at_the_same_time_is_refused() {
    let project = Project::new(&[("a.py", OLD)]);
    let first_run = fs::File::open(project.root()).unwrap();
    first_run.lock().unwrap();
    assert!(project.patch(&["--write"]).exits(2).stderr.contains("another `patch --write` is running"));
    assert_eq!(project.read("a.py"), OLD);
}

/// The system kills a process that writes past its file-size limit, which stops a real run in mid-write.
#[test]
fn a_killed_run_is_reported_and_settled_by_the_next() {
    let padding = "# padding\n".repeat(2000);
    let project = Project::new(&[("a.py", &format!("{OLD}{padding}")), (".gitignore", ".*\n")]);
    let script = "ulimit -c 0; ulimit -f 8; exec \"$0\" patch --write";
    assert_ne!(run(&mut project.command("sh", &["-c", script, env!("CARGO_BIN_EXE_mcp-migrate")])).code, 0);
    assert_eq!(project.read("a.py"), format!("{OLD}{padding}"));

    assert!(project.patch(&[]).exits(2).stderr.contains("was interrupted"));
    assert!(project.patch(&["--write"]).exits(0).stderr.contains("was interrupted. It has now been undone"));
    assert_eq!(project.read("a.py"), format!("{}{padding}", new()));
    assert_eq!(project.tree().len(), 2);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let project = Project::new(&[("a.py", OLD)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project.command(env!("CARGO_BIN_EXE_mcp-migrate"), &["patch"]).stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(0), "{output:?}");
}
