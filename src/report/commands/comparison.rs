//! A comparison in a report, worded the same way for `verify` and `analyze --snapshot`.

use serde_json::{Value, json};

use crate::finding::Selection;
use crate::report::{Conclusion, Report, Section, count};
use crate::snapshot::{Comparison, Difference, Likeness, name_clients, name_wires};

/// How many entries of a list are shown without `--verbose`.
const LISTED: usize = 12;

impl Report {
    /// Adds `comparison` to a report whose headline is the server's readiness. Differences go first.
    pub(crate) fn add_comparison(&mut self, mut comparison: Comparison, selection: &Selection) {
        comparison.select(selection);
        self.findings.splice(..0, comparison.findings(&self.target));
        self.rules.extend(comparison.outcomes(selection));
        let likeness = comparison.likeness(self.conclusion == Conclusion::Faulty);
        self.sections.push(notes(
            "Known SDK differences, counted as harmless",
            harmless(&comparison, self.verbose),
            self.verbose,
        ));
        self.sections.extend(exceptions(&comparison, self.verbose));
        self.headline = format!("{}\n{}", headline(&comparison, likeness), self.headline);
        self.set("comparison", fields(&comparison, likeness));
        self.conclusion = self.conclusion.max(match likeness {
            Likeness::Same => Conclusion::Clear,
            Likeness::Different => Conclusion::Faulty,
            Likeness::Incomplete => Conclusion::Unsettled,
        });
    }
}

pub(super) fn headline(comparison: &Comparison, likeness: Likeness) -> String {
    let words = match likeness {
        Likeness::Same if comparison.wires.len() > 1 => {
            format!("SAME for {}, over {}", name_clients(&comparison.clients), name_wires(&comparison.wires))
        }
        Likeness::Same => format!("SAME for {}", name_clients(&comparison.clients)),
        Likeness::Different => format!("DIFFERENT: {}", count(comparison.breaking(), "difference")),
        Likeness::Incomplete => {
            format!("INCOMPLETE: {} could not be compared", count(comparison.not_compared.len(), "thing"))
        }
    };
    format!("{words}. {}", coverage(comparison))
}

pub(super) fn coverage(comparison: &Comparison) -> String {
    let (called, tools) = (comparison.called.len(), count(comparison.tools.len(), "tool"));
    let failing = comparison.called.values().filter(|succeeded| !**succeeded).count();
    match (comparison.calls, failing) {
        (0, _) => "Only the definitions were compared: no tool was called, so none is shown to work.".to_owned(),
        (calls, 0) => format!("{called} of {tools} called, in {}.", count(calls, "call")),
        (calls, _) => {
            format!("{called} of {tools} called ({failing} only with calls that fail), in {}.", count(calls, "call"))
        }
    }
}

pub(super) fn harmless(comparison: &Comparison, verbose: bool) -> Vec<String> {
    let lines = comparison.harmless.iter().map(|(reason, subjects)| match subjects.len() {
        number if number > 1 && !verbose => format!("{reason} ({})", count(number, "place")),
        _ => format!("{reason} ({})", Vec::from_iter(subjects.iter().map(String::as_str)).join("; ")),
    });
    lines.collect()
}

/// The lists of what was left out of the comparison.
pub(super) fn exceptions(comparison: &Comparison, verbose: bool) -> Vec<Section> {
    let uncalled =
        comparison.tools.iter().filter(|tool| !comparison.called.contains_key(*tool) && comparison.calls > 0);
    let left_out = (comparison.calls_left_out > 0).then(|| {
        format!(
            "{} of the snapshot; --allow-mutating-probes sends them again, or --calls FILE if they hold secrets",
            count(comparison.calls_left_out, "call")
        )
    });
    let lists: [(&str, Vec<String>); 5] = [
        ("Set aside, since they vary on the old server too", comparison.set_aside.iter().cloned().collect()),
        ("Already failing on the old server", comparison.failed_before.iter().cloned().collect()),
        ("Could not be compared", comparison.not_compared.iter().cloned().collect()),
        ("Not replayed", left_out.into_iter().collect()),
        ("Tools that were not called", uncalled.cloned().collect()),
    ];
    lists.into_iter().map(|(title, lines)| notes(title, lines, verbose)).collect()
}

pub(super) fn notes(title: &str, mut lines: Vec<String>, verbose: bool) -> Section {
    if lines.len() > LISTED && !verbose {
        let more = lines.split_off(LISTED).len();
        lines.push(format!("and {more} more; --verbose lists them"));
    }
    Section::Notes { title: title.to_owned(), lines }
}

pub(super) fn fields(comparison: &Comparison, likeness: Likeness) -> Value {
    let difference = |found: &Difference| {
        json!({
            "rule": found.rule.id,
            "subject": found.subject,
            "summary": found.summary,
            "clients": found.clients,
            "transports": found.wires,
            "diff": found.lines,
        })
    };
    let harmless = |(reason, subjects)| json!({"reason": reason, "subjects": subjects});
    json!({
        "verdict": likeness,
        "clients": comparison.clients,
        "transports": comparison.wires,
        "tools": comparison.tools.len(),
        "tools_called": comparison.called.len(),
        "calls": comparison.calls,
        "differences": Vec::from_iter(comparison.differences.iter().map(difference)),
        "harmless": Vec::from_iter(comparison.harmless.iter().map(harmless)),
        "set_aside": comparison.set_aside,
        "failed_before": comparison.failed_before,
        "not_compared": comparison.not_compared,
    })
}
