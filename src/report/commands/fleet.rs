//! The report of `analyze` on many servers, which ends in one table.

use serde_json::{Value, json};

use crate::analyze::{Fleet, Member};
use crate::finding::{Outcome, RuleOutcome, SPEC_TARGET, Verdict};
use crate::report::{Report, Section, count, nonzero};

impl Report {
    /// `target` names the list that the servers came from.
    pub(crate) fn of_fleet(fleet: &Fleet, target: String) -> Self {
        let mut report =
            Self::new("analyze", "mcp-migrate/servers/v1", target, fleet.verdict().into(), headline(fleet));
        report.set("verdict", fleet.verdict());
        report.set("servers", &fleet.members);
        report.set("disabled", &fleet.disabled);
        report.findings = fleet.members.iter().flat_map(|member| &member.findings).cloned().collect();
        report.rules = RuleOutcome::merged(fleet.settled().flat_map(|member| &member.rules).cloned().collect());
        let problem = |member: &Member| Some(format!("{}: {}", member.name, member.problem.as_ref()?));
        let problems = fleet.members.iter().filter_map(problem).collect();
        report.sections = vec![Section::Notes { title: "No verdict".to_owned(), lines: problems }, table(fleet)];
        report
    }
}

fn headline(fleet: &Fleet) -> String {
    let (ready, all) = (fleet.having(Verdict::Ready), count(fleet.members.len(), "server"));
    let others = nonzero([
        (fleet.having(Verdict::NotReady), "not ready"),
        (fleet.having(Verdict::Incomplete), "incomplete"),
        (fleet.having(Verdict::Unreachable), "unreachable"),
    ]);
    format!("{ready} of {all} READY for {SPEC_TARGET}{}{others}.", if others.is_empty() { "" } else { "; " })
}

fn table(fleet: &Fleet) -> Section {
    let disabled_row = |name: &String| [name, "-", "-", "disabled", "-", "-", "-"].map(str::to_owned).to_vec();
    Section::Table {
        title: "Servers".to_owned(),
        columns: vec!["Server", "Transport", "Era", "Verdict", "Breaking", "Other findings", "Checks run"],
        rows: fleet.members.iter().map(row).chain(fleet.disabled.iter().map(disabled_row)).collect(),
    }
}

fn row(member: &Member) -> Vec<String> {
    let word = |value: Value| value.as_str().unwrap_or("-").replace("not-", "not ");
    let words = [json!(member.transport), json!(member.era), json!(member.verdict)].map(word);
    let ran = member.rules.iter().filter(|result| matches!(result.outcome, Outcome::Pass | Outcome::Fail)).count();
    let numbers = [member.breaking, member.findings.len() - member.breaking, ran].map(|number| number.to_string());
    [member.name.clone()].into_iter().chain(words).chain(numbers).collect()
}
