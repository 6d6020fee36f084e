//! `grade-client`, with real SDK clients and with hand-made traffic.

mod modes;
mod sdks;

use serde_json::Value;

/// The ids of the rules with this outcome in a JSON report.
fn rules_that<'a>(outcome: &str, report: &'a Value) -> Vec<&'a str> {
    let rules = report["rules"].as_array().unwrap().iter();
    rules.filter(|rule| rule["outcome"] == outcome).map(|rule| rule["id"].as_str().unwrap()).collect()
}
