//! Lists that are slow now that nothing is kept between requests.

use std::time::Duration;

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "latency-budget",
    title: "Lists are quick",
    spec: "basic/index#statelessness",
    expected: "A list is typically answered within half a second.",
    remediation: "Move expensive set-up out of the code that builds a server for each request, and give lists a `ttlMs`.",
    details: "It takes the median over the run, network included. Work that used to run once a session may now run on every request.",
    ..ADVICE
};

const BUDGET: Duration = Duration::from_millis(500);

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    let lists = seen.results().filter(|(exchange, _)| List::from_method(exchange.method()).is_some());
    let mut times =
        some(lists.map(|(exchange, _)| exchange.reply.elapsed), Unjudged::NotApplicable("the server serves no list"))?;
    times.sort();
    let is_slow = times.get(times.len() / 2).is_some_and(|median| *median > BUDGET);
    Ok(is_slow.then(|| Fault::new("most lists took more than half a second")).into_iter().collect())
}
