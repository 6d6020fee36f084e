use proptest::prelude::*;

use super::*;

fn needed() -> GoVersion {
    GoVersion::parse("1.25.5").unwrap()
}

fn raised(text: &str) -> String {
    crate::edit::apply(text, ModFile::parse(text).unwrap().raise_go(needed())).unwrap()
}

#[test]
fn reads_lines_blocks_quotes_and_comments() {
    let text = "module \"a.b/c\"\n\nrequire x/one v1.0.0 // indirect\nrequire(\n\t\"x/two\" \"v0.2.0\"//note\n\t// x/gone v1.0.0\n)\n\
                replace (\n\tx/one v1.0.0 => ../one\n\tx/two => y/fork v0.3.0\n)\nretract [v0.1.0, v0.2.0]\ntool ()\n";
    let file = ModFile::parse(text).unwrap();
    assert_eq!(file.module.unwrap().text, "a.b/c");
    let requires = file.requires.iter();
    let requires: Vec<_> = requires.map(|r| (&*r.module.text, &text[r.version.range.clone()], r.indirect)).collect();
    assert_eq!(requires, [("x/one", "v1.0.0", true), ("x/two", "v0.2.0", false)]);
    let replaces: Vec<_> = file.replaces.iter().map(|r| (r.only.as_deref(), r.folder())).collect();
    assert_eq!(replaces, [(Some("v1.0.0"), Some("../one")), (None, None)]);
}

#[test]
fn names_the_place_of_a_syntax_error() {
    for (text, offset) in [
        ("module m\nrequire (\n\tx v1.0.0\n", 9),
        ("module m\nrequire x\n", 9),
        ("module \"m\n", 7),
        ("go banana\n", 0),
        ("replace x =>\n", 0),
        ("module m\n<<<<<<< HEAD\n", 9),
    ] {
        assert_eq!(ModFile::parse(text).unwrap_err().offset, offset, "{text}");
    }
}

#[test]
fn raises_the_go_line_and_never_lowers_it() {
    assert_eq!(raised("go 1.25 // ours\n"), "go 1.25.5 // ours\n");
    assert_eq!(raised("go 1.26rc1\n"), "go 1.26rc1\n");
    assert_eq!(raised("module m\n\nrequire x v1.0.0\n"), "module m\n\ngo 1.25.5\n\nrequire x v1.0.0\n");
    assert_eq!(raised("use ./a\n"), "go 1.25.5\n\nuse ./a\n");
}

#[test]
fn drops_only_a_toolchain_that_is_too_old() {
    assert_eq!(raised("go 1.23\n\ntoolchain go1.24.2\n\nuse .\n"), "go 1.25.5\n\nuse .\n");
    assert_eq!(raised("go 1.23\ntoolchain go1.24.2-corp\n"), "go 1.25.5\n");
    assert_eq!(raised("go 1.23\ntoolchain go1.26.0\n"), "go 1.25.5\ntoolchain go1.26.0\n");
    assert_eq!(raised("go 1.23\ntoolchain default\n"), "go 1.25.5\ntoolchain default\n");
}

#[test]
fn orders_versions_as_go_does() {
    let go = ["1.9", "1.25", "1.25beta1", "1.25rc2", "1.25.0", "1.25.10", "1.26"];
    assert!(go.map(|text| GoVersion::parse(text).unwrap()).is_sorted_by(|a, b| a < b));
    let modules = ["v0.9.0", "v0.29.0", "v0.29.1-0.20250601120000-abcdef123456", "v1.0.0-beta.1", "v1.0.0"];
    assert!(modules.map(|text| ModuleVersion::parse(text).unwrap()).is_sorted_by(|a, b| a < b));
    assert_eq!(ModuleVersion::parse("main"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read_or_refused_and_raising_settles(
        text in "((module|go|toolchain|require|replace|use|=>|1\\.2[0-9]|go1\\.24|x|é|[()\"`]|//)[ \t\n]{0,2}){0,12}\n",
    ) {
        if ModFile::parse(&text).is_ok() {
            let once = raised(&text);
            prop_assert_eq!(raised(&once), once);
        }
    }
}
