use super::*;
use crate::finding::Location;
use crate::finding::shared_rules::ROOTS_DEPRECATED;

const RUN: Run = Run { command: "patch", base: "/repo", home: "/repo" };

fn finding(path: &str, line: usize) -> Finding {
    let at = Location { path: path.into(), line, column: 1, excerpt: "list_roots()".into(), highlight: (0, 0) };
    Finding::in_source(&ROOTS_DEPRECATED, at, "Roots.")
}

fn saved(findings: &[Finding]) -> Baseline {
    Baseline::parse(&Baseline::default().accepting(findings, &RUN, |_| true).to_json()).unwrap()
}

#[test]
fn one_more_of_a_known_finding_is_new() {
    let baseline = saved(&[finding("a.py", 1), finding("a.py", 2)]);
    let mut findings = vec![finding("a.py", 5), finding("a.py", 6), finding("a.py", 7)];
    let (known, unmatched) = baseline.take_known(&mut findings, &RUN);
    assert_eq!((known.len(), unmatched.len(), findings), (2, 0, vec![finding("a.py", 7)]));
}

#[test]
fn a_finding_stays_known_when_a_secret_on_its_line_is_newly_masked() {
    let on_line = |excerpt: &str| {
        let at = Location { excerpt: excerpt.into(), ..Location::of_file("a.py".into()) };
        Finding::in_source(&ROOTS_DEPRECATED, at, "Roots.")
    };
    let baseline = saved(&[on_line("list_roots(cookie='swordfish')")]);
    let known = |excerpt| baseline.take_known(&mut vec![on_line(excerpt); 2], &RUN).0.len();
    assert_eq!([known("list_roots(cookie='[redacted]')"), known("list_roots(other)")], [1, 0]);
}

#[test]
fn it_matches_from_another_folder_but_not_for_another_command() {
    let baseline = saved(&[finding("app/a.py", 1)]);
    let known = |run| baseline.take_known(&mut vec![finding("a.py", 1)], &run).0.len();
    assert_eq!(known(Run { base: "/repo/app", ..RUN }), 1);
    assert_eq!(known(Run { base: "/repo/app", command: "analyze", ..RUN }), 0);
}

#[test]
fn an_update_keeps_what_the_run_could_not_see() {
    let baseline = saved(&[finding("a.py", 1), finding("b.py", 1), finding("c.py", 1)]);
    let updated = baseline.accepting(&[finding("c.py", 9)], &RUN, |entry| entry.path.as_deref() == Some("a.py"));
    assert_eq!(updated.to_json(), saved(&[finding("c.py", 1), finding("b.py", 1)]).to_json());
}

#[test]
fn another_kind_of_file_is_refused() {
    for (text, named) in [
        ("<<<<<<< HEAD", "not JSON"),
        ("[]", "not a baseline"),
        (r#"{"schema": "mcp-migrate/report/v1", "findings": []}"#, "not a baseline"),
        (r#"{"schema": "mcp-migrate/baseline/v2"}"#, "upgrade"),
        (r#"{"schema": "mcp-migrate/baseline/v1", "findings": [{}]}"#, "damaged"),
    ] {
        assert!(Baseline::parse(text).err().unwrap().to_string().contains(named), "{text}");
    }
}
