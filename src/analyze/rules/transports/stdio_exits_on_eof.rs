//! Servers that have to be killed.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "stdio-exits-on-eof",
    title: "The server exits when its input closes",
    level: Level::Should,
    spec: "basic/transports/stdio#shutdown",
    expected: "The process exits promptly once stdin is closed.",
    remediation: "When the transport closes, stop the timers, watchers and pools that keep the process alive.",
    details: "Closing stdin is the only portable way for a client to stop a server. It is given five seconds, or up to twenty if it \
        was slow to start.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).on(Transport::Stdio);

fn judge(seen: &Evidence) -> Judgement {
    match seen.exited_on_eof {
        Some(true) => Ok(Vec::new()),
        Some(false) => Ok(vec![Fault::new("the server was still running, seconds after its input closed")]),
        None => Err(Unjudged::Indeterminate("no process lived until its input was closed".into())),
    }
}
