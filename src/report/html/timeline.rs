//! When each deprecated feature may go, and whether this run saw it.

use maud::{Markup, html};

use super::{badge, titled};
use crate::finding::Outcome;
use crate::planning::{FEATURES, Feature};
use crate::report::Report;

pub(super) fn removals(report: &Report) -> Markup {
    let is_examined = FEATURES.iter().any(|feature| report.rules.iter().any(|result| result.rule.id == feature.rule));
    let body = html! {
        @if is_examined {
            p.aside { "From each date a new revision may drop the feature. Until one does, it keeps working." }
            ol.timeline {
                @for due in FEATURES.chunk_by(|a, b| a.earliest_removal == b.earliest_removal) { li {
                    time { (due[0].earliest_removal) }
                    ul { @for feature in due { li {
                        (badge(usage(report, feature)))
                        span.title { (feature.name) }
                        span.aside { "Move to: " (feature.replacement) }
                    } } }
                } }
            }
        }
    };
    titled("Removal timeline", body)
}

fn usage(report: &Report, feature: &Feature) -> &'static str {
    match report.rules.iter().find(|result| result.rule.id == feature.rule).map(|result| result.outcome) {
        Some(Outcome::Fail) => "in use",
        Some(Outcome::Pass | Outcome::NotApplicable) => "not in use",
        _ => "unknown",
    }
}
