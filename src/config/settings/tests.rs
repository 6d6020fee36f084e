use super::*;

fn error(text: &str) -> String {
    format!("{:#}", Config::parse(text, PathBuf::new()).err().unwrap())
}

#[test]
fn every_key_is_read() {
    let text = "version = 1\nfail-on = 'error'\ngate = 'must'\nexclude = ['old/']\nbaseline = 'known.json'\n\
        [skip]\nMCP011 = 'no resources'\n[targets.local]\ncommand = ['node', 'a.js']\ncwd = 'app'";
    let config = Config::parse(text, "/repo".into()).unwrap();
    assert_eq!((config.fail_on, config.strictness), (Some(FailOn::Breaking), Some(Strictness::Must)));
    assert_eq!(config.exclude, ["old/"]);
    assert_eq!(config.baseline.as_deref(), Some(Path::new("/repo/known.json")));
    assert_eq!(config.skip["resource-not-found-code"], "no resources");
    assert_eq!(config.target("local").unwrap().cwd.as_deref(), Some("/repo/app"));
}

#[test]
fn each_mistake_is_named() {
    for (text, named) in [
        ("\nfail_on = 'never'", "line 2: unknown key `fail_on`"),
        ("fail_on = 'never'", "did you mean `fail-on`?"),
        ("fail-on = 'warnings'", "did you mean `warning`?"),
        ("[targets.a]\ncomand = 'x'", "did you mean `command`?"),
        ("[targets.a]\ncommand = 3", "a string, or an array of strings"),
        ("[packages.a]\nold_pins = []", "did you mean `old-pins`?"),
        ("[targets.a]\ncwd = 'x'", "needs a `command` or a `url`"),
        ("[skip]\nlogging-depracated = 'x'", "did you mean `logging-deprecated`?"),
        ("[skip]\nlogging-deprecated = ' '", "gives no reason"),
        ("skip = ['logging-deprecated']", "a table with a reason for each rule"),
        ("version = 2\nnew-key = 1", "upgrade mcp-migrate"),
    ] {
        assert!(error(text).contains(named), "{text}: {}", error(text));
    }
}

#[test]
fn a_broken_line_is_not_quoted() {
    let error = error("[targets.a]\nheaders = { X-Key = \"hunter2-hunter2 }");
    assert!(error.contains("line 2") && !error.contains("hunter2"), "{error}");
}

#[test]
fn the_search_goes_up_to_the_repository_and_no_further() {
    let home = tempfile::tempdir().unwrap();
    let (repository, nested) = (home.path().join("repo"), home.path().join("repo/a/b"));
    std::fs::create_dir_all(&nested).unwrap();
    std::fs::write(home.path().join(FILE_NAME), "\u{feff}fail-on = 'never'\r\n").unwrap();
    assert_eq!(Config::discover(&nested).unwrap().fail_on, Some(FailOn::Never));
    std::fs::create_dir(repository.join(".git")).unwrap();
    assert_eq!(Config::discover(&nested).unwrap().fail_on, None);
}
