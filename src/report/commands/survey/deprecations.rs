//! The report of `deprecations`.

use jiff::civil::Date;

use super::Survey;
use crate::planning::{self, Deprecation, FEATURES, InUse};
use crate::report::{Conclusion, Report, Section, count};

impl Report {
    /// The days to each removal are counted from `as_of`.
    pub(crate) fn of_deprecations(survey: &Survey, as_of: Date) -> Self {
        let features = planning::deprecations(survey.evidence(), as_of);
        let (conclusion, headline) = headline(&features);
        let mut report = survey.report("deprecations", "mcp-migrate/deprecations/v1", conclusion, headline);
        let is_listed = |id: &str| FEATURES.iter().any(|feature| feature.rule == id);
        report.findings.retain(|finding| is_listed(finding.rule.id));
        report.rules.retain(|result| is_listed(result.rule.id));
        report.suppressions.findings.retain(|suppressed| is_listed(suppressed.finding.rule.id));
        report.set("as_of", as_of.to_string());
        report.set("features", &features);

        report.sections.push(table(&features, as_of));
        let in_use = features.iter().filter(|feature| feature.status == InUse::Yes);
        report
            .sections
            .extend(in_use.map(|feature| survey.listing(format!("{}: in use", feature.name), None, &feature.evidence)));
        for (title, status) in [("Unknown", InUse::Unknown), ("Not in use", InUse::No)] {
            let lines = having(&features, status).map(|feature| format!("{}: {}", feature.name, feature.reason));
            report.sections.push(Section::Notes { title: title.to_owned(), lines: lines.collect() });
        }
        report
    }
}

fn having(features: &[Deprecation], status: InUse) -> impl Iterator<Item = &Deprecation> {
    features.iter().filter(move |feature| feature.status == status)
}

fn headline(features: &[Deprecation]) -> (Conclusion, String) {
    let unknown = match having(features, InUse::Unknown).count() {
        0 => String::new(),
        number => format!(" {number} unknown."),
    };
    let Some(soonest) = having(features, InUse::Yes).next() else {
        return (Conclusion::Clear, format!("No deprecated feature was seen in use.{unknown}"));
    };
    let in_use = count(having(features, InUse::Yes).count(), "deprecated feature");
    (Conclusion::Caution, format!("{in_use} in use; the earliest removal is {}.{unknown}", removal(soonest)))
}

fn removal(feature: &Deprecation) -> String {
    let days = count(feature.days_left.unsigned_abs() as usize, "day");
    match feature.days_left {
        0 => format!("{} (today)", feature.earliest_removal),
        1.. => format!("{} (in {days})", feature.earliest_removal),
        _ => format!("{} ({days} ago)", feature.earliest_removal),
    }
}

fn table(features: &[Deprecation], as_of: Date) -> Section {
    let row = |feature: &Deprecation| {
        let status = match feature.status {
            InUse::Yes => "in use",
            InUse::No => "not in use",
            InUse::Unknown => "unknown",
        };
        [feature.name, status, &removal(feature), feature.replacement].map(str::to_owned).to_vec()
    };
    Section::Table {
        title: format!("Deprecated features on {as_of}"),
        columns: vec!["Feature", "Status", "Earliest removal", "Move to"],
        rows: features.iter().map(row).collect(),
    }
}
