//! Lists that are slow now that nothing is kept between requests.

use std::time::Duration;

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "latency-budget",
    title: "Lists are quick",
    spec: "basic/index#statelessness",
    expected: "A list is answered within half a second.",
    remediation: "Move expensive set-up out of the code that builds a server for each request, and give lists a `ttlMs`.",
    details: "It takes the fastest answer of the run, network included. Work that used to run once a session may now run on every request.",
    ..ADVICE
};

const BUDGET: Duration = Duration::from_millis(500);

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    let fastest = |list: List| {
        let answers = seen.results().filter(|(exchange, _)| exchange.method() == list.method());
        answers.map(|(exchange, _)| (exchange.reply.elapsed, list)).min()
    };
    let times = some(List::ALL.into_iter().filter_map(fastest), Unjudged::NotApplicable("the server serves no list"))?;
    let slow = times.into_iter().filter(|(time, _)| *time > BUDGET);
    Ok(slow.map(|(_, list)| Fault::new(format!("`{}` always took more than half a second", list.method()))).collect())
}
