//! The server's name, which no handshake carries any more.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "server-info-in-results",
    title: "Results name the server",
    level: Level::Should,
    spec: "basic/index#meta",
    aliases: &["MCP018"],
    expected: "Each result's `_meta` has `io.modelcontextprotocol/serverInfo`, with a name and a version.",
    details: "An empty version is accepted, since it is the default of some SDKs.",
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).watching();

fn judge(seen: &Evidence) -> Judgement {
    let is_named = |result: &Value| {
        let info = &result["_meta"][meta::SERVER_INFO];
        info["name"].is_string() && info["version"].is_string()
    };
    let unnamed = seen.results().filter(|(_, result)| !is_named(result));
    let names_itself_once = seen.discover().and_then(Exchange::result).is_some_and(is_named);
    let faults =
        unnamed.map(|(exchange, _)| Fault::new(format!("the result of `{}` has no `serverInfo`", exchange.method())));
    Ok(faults.map(|fault| fault.known_of(sdk::RUST, names_itself_once)).collect())
}
