//! Progress that clients cannot place, or that goes backwards.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "progress-valid",
    title: "Progress uses the request's token, and rises",
    spec: "basic/patterns/progress#behavior-requirements",
    expected: "Each `notifications/progress` has the token of a request in flight, and a higher `progress` than the last.",
    remediation: "Report progress only when the request has a `progressToken`, with that token, and before returning.",
    details: "Each given call carries a token of its own. Sending no progress is allowed.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let reports = seen.messages(Kind::Notification).filter(|(_, report)| message::method(report) == method::PROGRESS);
    if reports.count() == 0 {
        seen.given()?;
        return Err(Unjudged::Skipped("needs a call that reports progress in --calls FILE"));
    }
    let faults = seen.modern_traffic().filter_map(|exchange| {
        problem(exchange).map(|problem| Fault::new(format!("progress during {} {problem}", request_name(exchange))))
    });
    Ok(faults.collect())
}

fn problem(exchange: &Exchange) -> Option<&'static str> {
    let mut last = None;
    let reports = exchange.reply.messages.iter().enumerate().filter(|(_, m)| message::method(m) == method::PROGRESS);
    for (index, report) in reports {
        let progress = report["params"]["progress"].as_f64();
        if exchange
            .sent
            .meta()
            .get(meta::PROGRESS_TOKEN)
            .is_none_or(|token| *token != report["params"][meta::PROGRESS_TOKEN])
        {
            return Some("has a token that no request in flight gave");
        } else if exchange.reply.response_index.is_some_and(|response| index > response) {
            return Some("came after the response");
        } else if last.is_some() && progress <= last {
            return Some("did not rise");
        }
        last = progress;
    }
    None
}
