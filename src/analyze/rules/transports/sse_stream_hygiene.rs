//! Streams that proxies hold back, or that never end.

use crate::analyze::rules::prelude::*;
use crate::transcript::End;

static RULE: Rule = Rule {
    id: "sse-stream-hygiene",
    title: "Streams end, and ask not to be buffered",
    level: Level::Should,
    sep: None,
    spec: "basic/transports/streamable-http#receiving-messages",
    expected: "A stream ends after its response, and is sent with `X-Accel-Buffering: no`.",
    remediation: "Close the stream once the response is written, and set the header.",
    details: "nginx removes the header as it obeys it, so its absence is judged only on loopback.",
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).on(Transport::Http).watching();

fn judge(seen: &Evidence) -> Judgement {
    let streams = seen.modern_traffic().filter(|exchange| exchange.reply.is_stream());
    let streams = some(streams, Unjudged::NotApplicable("no reply was a stream"))?;
    let mut faults = Vec::new();
    let waited_for = [step::DISCOVER, step::FIRST_LISTING, step::GIVEN_CALL];
    if streams.iter().any(|e| waited_for.contains(&e.label.as_str()) && e.reply.end == End::StillOpen) {
        faults.push(Fault::new("a stream stayed open after its response"));
    }
    let is_unbuffered =
        |e: &&Exchange| e.reply.headers.get("X-Accel-Buffering").is_some_and(|v| v.eq_ignore_ascii_case("no"));
    let is_direct = |e: &&Exchange| e.reply.headers.get("Server").is_none_or(|server| !server.contains("nginx"));
    if seen.site.loopback && streams.iter().any(|stream| is_direct(stream) && !is_unbuffered(stream)) {
        faults.push(Fault::new("a stream came without `X-Accel-Buffering: no`").known_of(sdk::MCP_GO, true));
    }
    Ok(faults)
}
