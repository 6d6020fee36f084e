//! The report of `plan`.

use super::Survey;
use crate::planning::{self, Hours, Progress, State};
use crate::report::{Conclusion, Report, Section, count, nonzero};

const BASIS: &str = "Hours are estimates, not measurements: 0.5, 2 or 4 for a step's first manual site, by the kind of \
    work, less for each further one, and up to three times that. Steps that could not be checked are not included.";

impl Report {
    pub(crate) fn of_plan(survey: &Survey) -> Self {
        let steps = planning::progress(survey.evidence());
        let hours: Hours = steps.iter().filter_map(|step| step.estimated_hours).sum();
        let (conclusion, headline) = headline(&steps, hours);
        let mut report = survey.report("plan", "mcp-migrate/plan/v1", conclusion, headline);
        report.set("steps", &steps);
        report.set("estimated_hours", hours);
        report.set("estimate_basis", BASIS);

        report.sections.push(table(&steps));
        for (number, step) in (1..).zip(&steps).filter(|(_, step)| !step.sites.is_empty()) {
            let title = format!("Step {number}: {}", step.title);
            report.sections.push(survey.listing(title, Some(step.action.to_owned()), &step.sites));
        }
        report.sections.push(without_sites(&steps, State::Manual, "Waiting"));
        report.sections.push(without_sites(&steps, State::NotCheckable, "Not checkable from here"));
        report.sections.push(notes(&steps, survey, hours));
        report
    }
}

fn having(steps: &[Progress], state: State) -> usize {
    steps.iter().filter(|step| step.status == state).count()
}

fn name(state: State) -> &'static str {
    match state {
        State::Done => "done",
        State::FixedByPatch => "fixed by patch",
        State::Manual => "manual",
        State::NotCheckable => "not checkable",
    }
}

fn headline(steps: &[Progress], hours: Hours) -> (Conclusion, String) {
    let states = [State::Done, State::FixedByPatch, State::Manual, State::NotCheckable];
    let tally = nonzero(states.map(|state| (having(steps, state), name(state))));
    let estimate = match hours.high > 0.0 {
        true => format!(" Estimated manual work: {} to {} hours.", hours.low, hours.high),
        false => String::new(),
    };
    let is_clear =
        having(steps, State::Done) > 0 && having(steps, State::Manual) + having(steps, State::FixedByPatch) == 0;
    (
        if is_clear { Conclusion::Clear } else { Conclusion::Caution },
        format!("{}: {tally}.{estimate}", count(steps.len(), "step")),
    )
}

fn table(steps: &[Progress]) -> Section {
    let row = |(number, step): (usize, &Progress)| {
        let (sites, hours) = match step.estimated_hours.filter(|_| !step.sites.is_empty()) {
            Some(Hours { low, high }) => (step.sites.len().to_string(), format!("{low}-{high} h")),
            None => ("-".to_owned(), "-".to_owned()),
        };
        vec![number.to_string(), step.title.to_owned(), name(step.status).to_owned(), sites, hours]
    };
    Section::Table {
        title: "Steps, in order".to_owned(),
        columns: vec!["Step", "Change", "Status", "Manual sites", "Estimate"],
        rows: (1..).zip(steps).map(row).collect(),
    }
}

/// The steps in `state` that have no site to show, under each reason given for them.
fn without_sites(steps: &[Progress], state: State, title: &str) -> Section {
    let mut reasons: Vec<(&str, Vec<String>)> = Vec::new();
    for (number, step) in (1..).zip(steps).filter(|(_, step)| step.status == state && step.sites.is_empty()) {
        match reasons.iter_mut().find(|(reason, _)| *reason == step.reason) {
            Some((_, numbers)) => numbers.push(number.to_string()),
            None => reasons.push((&step.reason, vec![number.to_string()])),
        }
    }
    let line = |(reason, numbers): (&str, Vec<String>)| {
        format!("{} {}: {reason}", if numbers.len() == 1 { "Step" } else { "Steps" }, numbers.join(", "))
    };
    Section::Notes { title: title.to_owned(), lines: reasons.into_iter().map(line).collect() }
}

fn notes(steps: &[Progress], survey: &Survey, hours: Hours) -> Section {
    let evidence = survey.evidence();
    let notes = [
        (
            having(steps, State::FixedByPatch) > 0,
            "`mcp-migrate patch` shows the edits, and `mcp-migrate verify` proves them.",
        ),
        (
            evidence.source.is_none(),
            "Add the source's path to see what `patch` would fix. Without it, every finding counts as manual.",
        ),
        (
            evidence.live.is_none(),
            "Add the server's --url, or its command after `--`, to check what only a running server shows.",
        ),
        (hours.high > 0.0, BASIS),
    ];
    let lines = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned());
    Section::Notes { title: "Notes".to_owned(), lines: survey.bridge_advice().into_iter().chain(lines).collect() }
}
