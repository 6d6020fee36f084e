//! Requests in the direction that the revision closed.

use crate::analyze::rules::prelude::*;

pub(super) static CHECK: Check =
    Check::new(&shared_rules::REQUEST_SCOPED_SERVER_REQUESTS_ONLY, &[&CAPABLE], judge).watching();

static CAPABLE: Probe = Probe::new("a request from a client with every capability", |seen| {
    vec![seen.capable(&Call::bare(seen.ordinary().method()))]
});

fn judge(seen: &Evidence) -> Judgement {
    let faults = seen.messages(Kind::Request).map(|(exchange, request)| {
        let name = quoted(message::method(request));
        Fault::new(format!("the server sent a {name} request during {}", request_name(exchange)))
    });
    Ok(faults.collect())
}
