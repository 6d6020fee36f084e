//! Banners and logs on the protocol's channel.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "stdio-stdout-clean",
    title: "stdout holds only MCP messages",
    spec: "basic/transports/stdio",
    expected: "Every line on stdout is one JSON-RPC message.",
    remediation: "Print to stderr instead: `console.error`, `print(…, file=sys.stderr)`, or the logger's stream. If the \
        command is `npm run`, add `--silent`.",
    details: "Some clients skip such lines and others disconnect. The lines are shown on stderr, and kept out of reports.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).on(Transport::Stdio).in_any_era().watching();

fn judge(seen: &Evidence) -> Judgement {
    let noisy = seen.transcript.exchanges.iter().find(|exchange| exchange.reply.stray_lines().next().is_some());
    let fault = noisy.map(|exchange| {
        let when = match exchange.label.as_str() {
            step::DISCOVER => "before its first answer".to_owned(),
            step::SHUTDOWN => "as it shut down".to_owned(),
            _ if exchange.sent.is_request() => format!("during {}", request_name(exchange)),
            label => format!("after {label}"),
        };
        Fault::new(format!("the server wrote a line that is not a JSON-RPC message to stdout {when}"))
    });
    Ok(fault.into_iter().collect())
}
