//! Log messages that the request did not ask for.

use crate::analyze::rules::prelude::*;
use crate::protocol::LOG_LEVELS;

static RULE: Rule = Rule {
    id: "log-requires-level",
    title: "Logs are sent only at the level that a request names",
    sep: Some(2575),
    spec: "server/utilities/logging#per-request-log-level",
    expected: "`notifications/message` is sent only for a request that has a `logLevel`, at or above it, by a server \
        that declares `logging`.",
    remediation: "Log through the request's context, which applies its level, or log to stderr.",
    details: "A server that logs is also asked for warnings only, on a list and on the first given calls.",
    ..Rule::BASE
};

static LIST: Probe = Probe::new("a request for warnings only", |seen| vec![for_warnings(seen.ordinary())]);

static CALLS: Probe = Probe::calling("a given call, for warnings only", |seen| {
    seen.calls
        .iter()
        .filter(|_| seen.declares("logging"))
        .take(3)
        .map(|call| for_warnings(seen.capable(call)))
        .collect()
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&LIST, &CALLS], judge).watching();

fn for_warnings(sent: Sent) -> Sent {
    sent.with_meta(meta::LOG_LEVEL, json!("warning"))
}

fn judge(seen: &Evidence) -> Judgement {
    let rank = |level: &Value| LOG_LEVELS.iter().position(|known| level == known);
    let (mut faults, mut previous) = (Vec::new(), None);
    for exchange in seen.modern_traffic() {
        let asked = exchange.sent.meta().get(meta::LOG_LEVEL);
        // On stdio, a log may trail the response of the request that asked for it.
        let level = asked.or(previous.filter(|_| !seen.is_http()));
        for log in exchange.reply.messages.iter().filter(|log| message::method(log) == method::LOG) {
            let problem = match level {
                None => "though the request named no level",
                Some(level) if rank(&log["params"]["level"]) < rank(level) => "below the level that it named",
                Some(_) if !seen.declares("logging") => "without declaring `logging`",
                Some(_) => continue,
            };
            faults.push(Fault::new(format!("the server logged during {}, {problem}", request_name(exchange))));
        }
        previous = asked;
    }
    Ok(faults)
}
