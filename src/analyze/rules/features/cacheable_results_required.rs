//! The caching hints on discovery, lists and reads.

use crate::analyze::rules::prelude::*;
use crate::protocol::json::is_integer;

static RULE: Rule = Rule {
    id: "cacheable-results-required",
    title: "Lists and reads carry caching hints",
    severity: Severity::Breaking,
    sep: Some(2549),
    spec: "server/utilities/caching#cacheable-results",
    aliases: &["MCP005"],
    expected: "Discovery, every page of a list and every read has a whole `ttlMs` of 0 or more, and a `cacheScope` of \
        `public` or `private`.",
    remediation: "Upgrade the SDK, which adds both. In a hand-written server, `\"ttlMs\": 0, \"cacheScope\": \"private\"` is always safe.",
    details: "With `--allow-resource-read`, one listed resource is read as well.",
    ..SDK_RULE
};

/// A resource may be of any size, and a large one is no reason to withhold the verdict.
static READ: Probe = Probe::reading("the read of a listed resource", |seen| {
    let smallest =
        seen.items_so_far(List::Resources).min_by_key(|resource| resource["size"].as_u64().unwrap_or(1 << 16));
    smallest.and_then(|resource| resource["uri"].as_str()).map(read).into_iter().collect()
})
.expecting(|loss| matches!(loss, Loss::OverLimit(_)));

pub(super) static CHECK: Check = Check::new(&RULE, &[&READ], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let is_cacheable =
        |name| [method::DISCOVER, method::READ_RESOURCE].contains(&name) || List::from_method(name).is_some();
    let complete = seen.results().filter(|(e, _)| is_cacheable(e.method()) && e.input_required().is_none());
    let faults = complete.filter_map(|(exchange, result)| {
        let has_ttl = is_integer(&result["ttlMs"]) && result["ttlMs"].as_f64().is_some_and(|ttl| ttl >= 0.0);
        let has_scope = matches!(result["cacheScope"].as_str(), Some("public" | "private"));
        let lacks = match (has_ttl, has_scope) {
            (true, true) => return None,
            (false, true) => "`ttlMs`",
            (true, false) => "`cacheScope`",
            (false, false) => "`ttlMs` or `cacheScope`",
        };
        let part = if exchange.sent.params()["cursor"].is_string() { "a later page" } else { "the result" };
        Some(Fault::new(format!("{part} of `{}` has no valid {lacks}", exchange.method())))
    });
    Ok(faults.collect())
}
