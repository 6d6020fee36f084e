//! Traffic that others on the network can read.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "tls-posture",
    title: "A remote server uses HTTPS",
    spec: "basic/authorization/security-considerations#communication-security",
    expected: "A server that is not on loopback is reached over HTTPS, and sends `Strict-Transport-Security`.",
    remediation: "Serve it over TLS, and set the header.",
    details: "A certificate that does not verify, or TLS older than 1.2, ends the run before any rule.",
    ..ADVICE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).on(Transport::Http).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    if seen.site.loopback && !seen.site.tls {
        return Err(Unjudged::NotApplicable("the server is on loopback"));
    }
    let replies = seen.step(step::DISCOVER)?;
    let problem = match seen.site.tls {
        false => "the server is reached over plain HTTP",
        true if replies.iter().any(|e| e.reply.headers.get("Strict-Transport-Security").is_some()) => {
            return Ok(Vec::new());
        }
        true => "the server sends no `Strict-Transport-Security`",
    };
    Ok(vec![Fault::new(problem)])
}
