//! Requests from a web page that the server has no reason to trust.

use crate::analyze::rules::prelude::*;

/// Reserved by RFC 2606. It is only ever a header's value, and is never looked up.
const FOREIGN_HOST: &str = "mcp-migrate.invalid";

const fn foreign(label: &'static str, build: fn(&Evidence) -> Vec<Sent>) -> Probe {
    Probe::new(label, build).expecting(|loss| matches!(loss, Loss::Unauthorized(_)))
}

static ORIGIN: Probe = foreign("a request with a foreign `Origin`", |seen| vec![from_foreign_page(seen)]);

/// After DNS rebinding the two headers agree, which fools a check that only compares them.
static REBOUND: Probe = foreign("a request with a foreign `Origin` and a `Host` to match", |seen| {
    seen.site.loopback.then(|| from_foreign_page(seen).with_header("Host", FOREIGN_HOST)).into_iter().collect()
});

pub(super) static CHECK: Check =
    Check::new(&shared_rules::HTTP_ORIGIN_VALIDATED, &[&ORIGIN, &REBOUND], judge).on(Transport::Http);

fn from_foreign_page(seen: &Evidence) -> Sent {
    seen.ordinary().with_header("Origin", &format!("http://{FOREIGN_HOST}"))
}

fn judge(seen: &Evidence) -> Judgement {
    let unforbidden = seen.answers(&ORIGIN)?.into_iter().filter(|answer| answer.reply.status != Some(403));
    let served = seen.answers(&REBOUND)?.into_iter().filter(|answer| answer.result().is_some());
    Ok(unforbidden.chain(served).map(Fault::gave).collect())
}
