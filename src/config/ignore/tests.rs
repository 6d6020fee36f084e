use proptest::prelude::*;

use super::*;
use crate::workspace::Workspace;

fn read_from(path: &str, text: &str) -> Vec<Ignore> {
    let (_folder, workspace) = Workspace::of(&[(path, text)]);
    in_file(workspace.file(path).unwrap())
}

fn summary(path: &str, text: &str) -> Vec<String> {
    let line = |ignore: &Ignore| format!("{} {} ({})", ignore.target, ignore.name, ignore.reason);
    read_from(path, text).iter().map(line).collect()
}

#[test]
fn a_comment_is_about_its_line_or_the_next_one_of_code() {
    for (path, text, expected) in [
        ("a.py", "x = 1  # mcp-migrate: ignore[a] -- ours\n", &["1 a (ours)"][..]),
        ("a.py", "x = 1  # noqa  # mcp-migrate:ignore[a]\n", &["1 a (no reason given)"]),
        ("a.ts", "// mcp-migrate: ignore[a, b] -- é\r\n// more\r\n\r\nf();\r\n", &["4 a (é)", "4 b (é)"]),
        (
            "a.ts",
            "/**\n * mcp-migrate: ignore[a] -- x\n */\nf(/* mcp-migrate: ignore[b] -- y */ 1);",
            &["4 a (x)", "4 b (y)"],
        ),
        ("go.mod", "require x v1 // mcp-migrate: ignore[a] -- later\n", &["1 a (later)"]),
    ] {
        assert_eq!(summary(path, text), expected, "{text}");
    }
}

#[test]
fn strings_and_prose_are_not_ignores() {
    for text in ["x = '# mcp-migrate: ignore[a]'", "# write mcp-migrate: ignore[a] to hide it", "# mcp-migrate: done"] {
        assert_eq!(summary("a.py", text), [""; 0], "{text}");
    }
}

#[test]
fn an_unused_comment_says_what_is_wrong_with_it() {
    let staleness = |comment: &str, left_out| read_from("a.py", comment)[0].staleness(|_| left_out);
    assert!(staleness("# mcp-migrate: ignore", true).unwrap().contains("names no rule"));
    assert!(staleness("# mcp-migrate: ignore[roots-depracated]", true).unwrap().contains("`roots-deprecated`?"));
    assert!(staleness("x # mcp-migrate: ignore[MCP011]", false).unwrap().contains("line 1 has no `MCP011` finding"));
    assert_eq!(staleness("x # mcp-migrate: ignore[MCP011]", true), None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_comment_is_never_about_an_earlier_line(text in r"(# mcp-migrate: ignore|\[|\]|,|é|\n|--|\*/|'){0,20}") {
        for ignore in read_from("a.py", &text) {
            prop_assert!(ignore.target >= ignore.line);
            prop_assert!(text.lines().nth(ignore.line - 1).unwrap().contains(MARKER));
        }
    }
}
