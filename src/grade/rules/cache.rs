//! What the client says it read is what the server gave for that read.

use std::collections::{HashMap, HashSet};

use super::turn::{Fault, Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::{Level, Rule, Severity};
use crate::grade::offer::resources::{self, Freshness};
use crate::grade::offer::tools::CONFIRM_READS;
use crate::protocol::json;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-cache",
        title: "Cached results are reused only where allowed",
        sep: Some(2549),
        spec: "server/utilities/caching#cache-key",
        expected: "A result is never reused for other parameters or after a round trip, and a stale one is fetched again.",
        remediation: "Key the cache on the method and all its parameters, honour `ttlMs`, and store nothing that came from a retry.",
        details: "Every read gives a different text, so the texts that the client reports show which reads its cache answered. Reuse for other parameters is breaking, and the rest are warnings. Sharing across access tokens and invalidation by notification are not checked.",
        ..MUST
    },
    http_only: false,
    exercise: "Read each resource twice, and pass the texts to `confirm_reads`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let reads = json::elements(&turn.call_to(CONFIRM_READS)?["reads"]);
    let contents = turn.before.iter().filter_map(|exchange| exchange.result()?["contents"].get(0));
    let served: HashMap<_, _> = contents
        .filter_map(|content| Some((content["text"].as_str()?, resources::at(content["uri"].as_str()?)?)))
        .collect();
    let (mut seen, mut reused) = (HashSet::new(), None);
    for read in reads {
        let Some((text, source)) = read["text"].as_str().and_then(|text| served.get_key_value(text)) else { continue };
        let uri = source.uri;
        if let Some(asked) = read["uri"].as_str().and_then(resources::at).filter(|asked| asked.uri != uri) {
            return wrong(format!("A read of `{}` was answered with the cached text of `{uri}`.", asked.uri));
        }
        // Only warnings: both need a server that invites them, and neither gives another request's result.
        let (why, level) = match (seen.insert(text), source.freshness) {
            (false, Freshness::AfterRetry) => ("it came from a retry", Level::Must),
            (false, Freshness::Stale) => ("its `ttlMs` is 0", Level::Should),
            _ => continue,
        };
        let fault = Fault::new(format!("`{uri}` was reused, although {why}."));
        reused.get_or_insert(fault.weighing(Severity::Warning, level));
    }
    reused.map(Err).or(RIGHT.filter(|_| seen.len() > 1))
}
