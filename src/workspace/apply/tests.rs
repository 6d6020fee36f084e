use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::*;
use crate::workspace::Workspace;

const OLD: &[(&str, &str)] = &[("p/package.json", "old manifest"), ("p/src/a.ts", "old a")];
const NEW: &[(&str, &str)] = &[("p/package.json", "new manifest"), ("p/src/a.ts", "new a"), ("p/src/b.ts", "new b")];
/// Two steps to stage each file, one to rename it, and one before the clean-up.
const STEPS: usize = 3 * NEW.len() + 1;
const FIRST_RENAME: usize = 2 * NEW.len();

struct Fixture {
    folder: tempfile::TempDir,
    writer: Writer,
}

impl Fixture {
    fn new() -> Self {
        let (folder, _) = Workspace::of(OLD);
        Self { writer: Writer::lock(&Project::around(folder.path()).unwrap()).unwrap(), folder }
    }

    fn workspace(&self) -> Workspace {
        Workspace::open(&Project::around(self.folder.path()).unwrap())
    }

    fn holds(&self, expected: &[(&str, &str)]) -> bool {
        let workspace = self.workspace();
        let found: BTreeMap<_, _> = workspace.files().iter().map(|file| (file.path(), file.text().unwrap())).collect();
        found == expected.iter().copied().collect()
    }

    fn edit(&self, path: &str, text: &str) {
        fs::write(self.folder.path().join(path), text).unwrap();
    }

    fn write_with(&self, step: usize, mut fault: impl FnMut() -> io::Result<()>) -> anyhow::Result<()> {
        let change = |(path, after): &(&str, &str)| FileChange {
            path: path.to_string(),
            before: OLD.iter().find(|old| old.0 == *path).map(|old| old.1.into()),
            after: after.as_bytes().into(),
            text: String::new(),
            edits: Vec::new(),
        };
        let mut steps = 0..;
        let changes: Vec<_> = NEW.iter().map(change).collect();
        self.writer.write_in_steps(&changes, &mut || if steps.next() == Some(step) { fault() } else { Ok(()) })
    }

    fn kill_at(&self, step: usize) {
        assert!(catch_unwind(AssertUnwindSafe(|| self.write_with(step, || resume_unwind(Box::new(()))))).is_err());
        assert_eq!(self.workspace().interrupted_writes(), ["p"]);
    }
}

#[test]
fn a_full_disk_at_any_step_leaves_everything_as_it_was() {
    for step in 0..STEPS {
        let fixture = Fixture::new();
        assert!(fixture.write_with(step, || Err(io::ErrorKind::StorageFull.into())).is_err());
        assert!(fixture.holds(OLD), "step {step}");
    }
}

#[test]
fn a_kill_at_any_step_is_recovered_to_wholly_old_or_wholly_new() {
    for step in 0..STEPS {
        let fixture = Fixture::new();
        fixture.kill_at(step);
        let (recovery, files) = if step > FIRST_RENAME { (Recovery::Finished, NEW) } else { (Recovery::Undone, OLD) };
        assert_eq!(fixture.writer.recover("p").unwrap(), recovery, "step {step}");
        assert!(fixture.holds(files), "step {step}");
    }
}

#[test]
fn a_file_edited_during_the_run_keeps_the_edit() {
    let fixture = Fixture::new();
    let edit = || fs::write(fixture.folder.path().join("p/src/a.ts"), "mine");
    let error = fixture.write_with(FIRST_RENAME + 1, edit).unwrap_err();
    assert!(error.to_string().contains("p/src/a.ts changed since it was read"), "{error}");
    assert!(fixture.holds(&[OLD[0], ("p/src/a.ts", "mine")]));
}

#[test]
fn recovery_never_overwrites_a_later_edit() {
    let waiting = Fixture::new();
    waiting.kill_at(FIRST_RENAME + 1);
    waiting.edit("p/src/a.ts", "mine");
    assert_eq!(waiting.writer.recover("p").unwrap(), Recovery::Undone);
    assert!(waiting.holds(&[OLD[0], ("p/src/a.ts", "mine")]));

    let replaced = Fixture::new();
    replaced.kill_at(FIRST_RENAME + 1);
    replaced.edit("p/package.json", "mine");
    assert_eq!(replaced.writer.recover("p").unwrap(), Recovery::Finished);
    assert!(replaced.holds(&[("p/package.json", "mine"), NEW[1], NEW[2]]));

    let both = Fixture::new();
    both.kill_at(FIRST_RENAME + 1);
    both.edit("p/package.json", "mine");
    both.edit("p/src/a.ts", "mine too");
    assert!(both.writer.recover("p").unwrap_err().to_string().contains("package.json was edited since"));
    assert_eq!(both.workspace().peek("p/.mcp-migrate-0.old").unwrap(), "old manifest");
}

#[test]
fn a_version_1_journal_is_recovered() {
    let fixture = Fixture::new();
    fixture.edit("p/.mcp-migrate-journal", include_str!("../../../testdata/formats/journal-v1.json"));
    fixture.edit("p/package.json", "new manifest");
    fixture.edit("p/.mcp-migrate-0.old", "old manifest");
    fixture.edit("p/src/.mcp-migrate-1.new", "new a");
    assert_eq!(fixture.writer.recover("p").unwrap(), Recovery::Finished);
    assert!(fixture.holds(&NEW[..2]));
}

#[test]
fn a_journal_that_cannot_be_trusted_is_refused_and_one_cut_short_is_dropped() {
    let fixture = Fixture::new();
    for (journal, complaint) in [
        (r#"{"version":2}"#, "newer mcp-migrate"),
        (r#"{"version":1,"files":[{"path":"../x","before":null,"after":""}]}"#, "outside its folder"),
        ("not json", "not a usable journal"),
    ] {
        fixture.edit("p/.mcp-migrate-journal", journal);
        assert!(fixture.writer.recover("p").unwrap_err().to_string().contains(complaint), "{journal}");
    }
    fixture.edit("p/.mcp-migrate-journal", r#"{"version":1,"fil"#);
    assert_eq!(fixture.writer.recover("p").unwrap(), Recovery::Undone);
    assert!(fixture.holds(OLD));
}

#[test]
fn a_journal_from_someone_else_touches_nothing() {
    let (known, other) = (journal::digest(b"known"), journal::digest(b"other"));
    let record = |path: &str, before: Option<&str>, after: &str| Record {
        path: path.to_owned(),
        before: before.map(str::to_owned),
        after: after.to_owned(),
    };
    for (victim, record, complaint) in [
        (".git/HEAD", record(".git/HEAD", None, &known), "never writes"),
        ("node_modules/a/b.js", record("node_modules/a/b.js", None, &known), "never writes"),
        ("notes.txt", record("notes.txt", None, &known), "never writes"),
        (".env", record(".env", Some(&known), &other), "never writes"),
        ("a.ts", record("a.ts", Some("0"), "0"), "not a digest"),
        ("a.ts", record("./a.ts", Some(&known), &other), "outside its folder"),
    ] {
        let (folder, workspace) = Workspace::of(&[(victim, "known"), (".mcp-migrate-0.new", "other")]);
        let stored = serde_json::json!({"version": 1, "files": [record]});
        fs::write(folder.path().join(journal::FILE_NAME), stored.to_string()).unwrap();
        let error = Writer::lock(&Project::around(folder.path()).unwrap()).unwrap().recover("").unwrap_err();
        assert!(error.to_string().contains(complaint), "{error}");
        assert_eq!(workspace.peek(victim).unwrap(), "known");
    }
}

#[test]
fn a_link_is_never_taken_for_new_content() {
    let fixture = Fixture::new();
    fixture.kill_at(FIRST_RENAME + 1);
    let staged = fixture.folder.path().join("p/src/.mcp-migrate-1.new");
    fs::remove_file(&staged).unwrap();
    std::os::unix::fs::symlink(".", staged).unwrap();
    assert!(fixture.writer.recover("p").unwrap_err().to_string().contains("is not a regular file"));
    assert_eq!(fixture.workspace().peek("p/src/a.ts").unwrap(), "old a");
}

#[test]
fn runs_exclude_each_other_only_when_their_trees_overlap() {
    let (folder, _) = Workspace::of(&[("a/go.mod", ""), ("b/go.mod", "")]);
    let lock = |path: &str| Writer::lock(&Project::around(&folder.path().join(path)).unwrap());
    let _held = lock("a").unwrap();
    assert!(lock("a").is_err() && lock("").is_err() && lock("b").is_ok());
}
