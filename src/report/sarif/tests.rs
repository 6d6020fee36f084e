use super::*;
use crate::edit::Edit;
use crate::finding::shared_rules::{RESOURCE_NOT_FOUND_CODE, ROOTS_DEPRECATED};
use crate::report::Conclusion;
use crate::report::tests::{at, change, sample};

fn run(of: &Report) -> Value {
    let placement = Placement { prefix: "my server".into(), anchor: "package.json".into() };
    serde_json::from_str::<Value>(&report(of, &placement)).unwrap()["runs"][0].take()
}

#[test]
fn every_result_has_a_file_and_its_rule() {
    let run = run(&sample());
    let results = run["results"].as_array().unwrap();
    let uri = |result: &Value| result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].clone();
    assert_eq!(results.iter().map(uri).collect::<Vec<_>>(), ["my%20server/app/server.py", "package.json"]);
    for result in results {
        let index = result["ruleIndex"].as_u64().unwrap() as usize;
        assert_eq!(run["tool"]["driver"]["rules"][index]["id"], result["ruleId"]);
    }
}

#[test]
fn fingerprints_survive_moved_lines_and_tell_twins_apart() {
    let prints = |lines: [usize; 2]| {
        let mut report = sample();
        report.findings = lines.map(|line| Finding::in_source(&ROOTS_DEPRECATED, at("a.py", line), "")).to_vec();
        let run = run(&report);
        [0, 1].map(|index| run["results"][index]["partialFingerprints"].clone())
    };
    assert_eq!(prints([1, 2]), prints([30, 70]));
    assert_ne!(prints([1, 2])[0], prints([1, 2])[1]);
}

#[test]
fn each_edit_goes_to_its_own_finding() {
    let mut report = sample();
    let fixed = |line| Finding::in_source(&RESOURCE_NOT_FOUND_CODE, at("a.py", line), "").fixed();
    report.findings = vec![fixed(3), fixed(1)];
    report.changes = vec![change("a.py", "a\nb\né = 1\n", Edit::replace(9..10, "2").fixing(fixed(1).fix_id()))];
    let results = run(&report)["results"].take();
    assert_eq!(results[0].get("fixes"), None);
    let region = json!({"startLine": 3, "startColumn": 5, "endLine": 3, "endColumn": 6});
    let replacement = json!({"deletedRegion": region, "insertedContent": {"text": "2"}});
    assert_eq!(results[1]["fixes"][0]["artifactChanges"][0]["replacements"], json!([replacement]));
}

#[test]
fn a_run_with_no_verdict_is_not_a_success() {
    let unsure = Report { conclusion: Conclusion::Unsettled, ..sample() };
    assert_eq!(run(&unsure)["invocations"][0]["executionSuccessful"], false);
    for conclusion in [Conclusion::Clear, Conclusion::Caution, Conclusion::Faulty] {
        assert_eq!(run(&Report { conclusion, ..sample() })["invocations"][0]["executionSuccessful"], true);
    }
}

#[test]
fn a_message_holds_no_link_or_placeholder() {
    assert_eq!(message(r"[a](b) \[{0}")["text"], r"\[a\](b) \\\[{{0}}");
}
