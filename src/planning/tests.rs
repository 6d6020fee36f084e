use jiff::civil::date;

use super::steps::{OTHER, STEPS, step_of};
use super::*;
use crate::catalog;
use crate::finding::shared_rules::*;
use crate::finding::{Level, Location, Outcome, Rule};
use crate::patch::rules::SDK_OUTDATED;

fn site(rule: &'static Rule, line: usize) -> Finding {
    let at = Location { path: "a.py".into(), line, column: 1, excerpt: String::new(), highlight: (0, 0) };
    Finding::in_source(rule, at, "")
}

fn outcomes(command: &str, outcome: Outcome) -> Vec<RuleOutcome> {
    catalog::rules_of(command).into_iter().map(|rule| RuleOutcome::new(rule, outcome, "why")).collect()
}

fn step(evidence: Evidence, id: &str) -> Progress {
    progress(evidence).remove(STEPS.iter().position(|step| step.id == id).unwrap())
}

#[test]
fn the_tables_name_real_rules() {
    let rules = catalog::rules();
    for step in STEPS {
        for name in step.rules.iter().chain(step.shown_by) {
            let start = name.strip_suffix('*');
            assert!(
                rules.iter().any(|rule| start.map_or(rule.id == *name, |start| rule.id.starts_with(start))),
                "{name}"
            );
        }
    }
    let deprecated = catalog::rules_of("analyze").into_iter().filter(|rule| rule.level == Level::Deprecated);
    let mut listed: Vec<&str> = FEATURES.iter().map(|feature| feature.rule).collect();
    listed.sort_unstable();
    assert_eq!(listed, deprecated.map(|rule| rule.id).collect::<Vec<_>>());
    assert!(FEATURES.is_sorted_by_key(|feature| feature.earliest_removal));
}

#[test]
fn every_rule_that_the_revision_brought_has_a_step() {
    let is_new = |rule: &&Rule| rule.sep.is_some_and(|sep| sep > 2100) && rule.level != Level::Advice;
    let rules = catalog::rules_of("analyze").into_iter().chain(catalog::rules_of("patch")).filter(is_new);
    let homeless: Vec<&str> = rules.filter(|rule| step_of(rule).id == OTHER.id).map(|rule| rule.id).collect();
    assert_eq!(homeless, [""; 0]);
}

#[test]
fn without_evidence_nothing_is_done_or_unused() {
    let lost = outcomes("analyze", Outcome::Indeterminate);
    for evidence in
        [Evidence::default(), Evidence { live: Some(Look { findings: &[], outcomes: &lost }), ..Evidence::default() }]
    {
        assert!(
            progress(evidence).iter().all(|step| step.status == State::NotCheckable && step.estimated_hours.is_none())
        );
        assert!(deprecations(evidence, date(2027, 1, 1)).iter().all(|feature| feature.status == InUse::Unknown));
    }
}

#[test]
fn a_symptom_on_the_wire_is_not_counted_beside_its_cause() {
    let (skipped, passed) = (outcomes("analyze", Outcome::Skipped), outcomes("patch", Outcome::Pass));
    let symptoms =
        [&INITIALIZE_HANDSHAKE_REMOVED, &REQUEST_SCOPED_SERVER_REQUESTS_ONLY].map(|rule| Finding::live(rule, "", ""));
    let [first, second] = [1, 2].map(|line| site(&REQUEST_SCOPED_SERVER_REQUESTS_ONLY, line));
    let causes = [first, second, site(&SDK_OUTDATED, 1).fixed()];
    let live = Evidence { live: Some(Look { findings: &symptoms, outcomes: &skipped }), ..Evidence::default() };
    let both =
        Evidence { source: Some(Look { findings: &causes, outcomes: &passed }), packages: &[Status::Partial], ..live };
    assert_eq!(step(live, "handshake").status, State::Manual);
    assert_eq!(step(both, "handshake").status, State::FixedByPatch);
    assert_eq!(step(both, "input-requests").estimated_hours, Some(Hours { low: 6.0, high: 18.0 }));
}

#[test]
fn nothing_comes_with_an_upgrade_that_is_held() {
    let (findings, passed) = ([site(&SDK_OUTDATED, 1)], outcomes("patch", Outcome::Pass));
    let source = Some(Look { findings: &findings, outcomes: &passed });
    let evidence = Evidence { source, packages: &[Status::Migrated, Status::Held], ..Evidence::default() };
    assert_eq!(["sdk", "caching"].map(|id| step(evidence, id).status), [State::Manual; 2]);
    assert_eq!(step(evidence, "caching").estimated_hours, Some(Hours::default()));
}

#[test]
fn the_manual_has_the_same_dates() {
    for Feature { name, earliest_removal, replacement, .. } in FEATURES {
        assert!(
            include_str!("../../docs/planning.md")
                .contains(&format!("| {name} | {earliest_removal} | {replacement} |")),
            "{name}"
        );
    }
}
