//! The `json` and `jsonl` formats. `docs/schemas/` describes them.

use serde_json::{Map, Value, json};

use super::Report;
use super::tally::Tally;

pub(super) fn lines(report: &Report) -> String {
    report.findings.iter().map(|finding| format!("{}\n", json!(finding))).collect()
}

pub(super) fn document(report: &Report) -> String {
    let field = |(name, value): (&str, Value)| (name.to_owned(), value);
    let tool = json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")});
    let opening = [("schema", json!(report.schema)), ("tool", tool), ("target", json!(report.target))];
    let closing = [
        ("headline", json!(report.headline)),
        ("summary", json!(Tally::of(report))),
        ("findings", json!(report.findings)),
        ("rules", json!(report.rules)),
        ("suppressed", json!(report.suppressions.findings)),
        ("stale_suppressions", json!(report.suppressions.stale)),
    ];
    let mut object = Map::from_iter(opening.map(field));
    object.extend(report.fields.clone());
    object.extend(closing.map(field));
    format!("{:#}\n", Value::Object(object))
}
