//! From the evidence and the findings to one word, and the reason when there can be none.

use super::evidence::{Evidence, Gap};
use super::{Options, rules};
use crate::finding::{Finding, Verdict};
use crate::transcript::{Exchange, Loss};

pub(super) fn decide(seen: &Evidence, findings: &[Finding], options: &Options) -> (Verdict, Option<String>) {
    let answered = seen.was_answered();
    if let Some(gap) = seen.gaps.first().or(seen.aside_gap.as_ref()) {
        let was_turned_away = matches!(gap.loss, Loss::Unauthorized(_) | Loss::RateLimited | Loss::OverLimit(_));
        let verdict = if answered || was_turned_away { Verdict::Incomplete } else { Verdict::Unreachable };
        return (verdict, Some(explain(gap, answered)));
    }
    if !answered {
        let answer = seen.discover().map(Exchange::summary).unwrap_or_default();
        let problem = format!(
            "this is not an MCP endpoint: `server/discover` gave {answer}, and `initialize` did no better. \
             Check the URL's path, which is often /mcp, or /sse on old servers."
        );
        return (Verdict::Unreachable, Some(problem));
    }
    if findings.iter().any(Finding::is_blocking) {
        return (Verdict::NotReady, None);
    }
    if seen.speaks_modern() {
        return (Verdict::Ready, None);
    }
    // The rule that names the cause was left out, and that must not turn rules that never ran into a pass.
    if rules::all().any(|check| options.selection.includes(check.rule) && !check.any_era) {
        let problem = "the server does not speak 2026-07-28, so the selected rules could not run. \
            Run without --only and --skip to see why.";
        return (Verdict::Incomplete, Some(problem.to_owned()));
    }
    (Verdict::NotReady, None)
}

fn explain(Gap { label, loss }: &Gap, answered: bool) -> String {
    if answered { format!("{label} was lost: {loss}. {}", loss.remedy()) } else { format!("{loss}. {}", loss.remedy()) }
}
