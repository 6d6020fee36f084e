//! Tools that come back shuffled.

use std::collections::BTreeMap;

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "tools-order-deterministic",
    title: "Tools are listed in a stable order",
    level: Level::Should,
    spec: "server/tools#capabilities",
    aliases: &["MCP017"],
    expected: "The same tools come in the same order, on every request and from every process.",
    remediation: "Register tools from an ordered collection, not from a set, a Go map or a directory listing.",
    details: "A changed order defeats clients' caches and the model's prompt cache. It need not be alphabetical.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge);

fn judge(seen: &Evidence) -> Judgement {
    seen.tools()?;
    seen.step(step::SECOND_CONNECTION)?;
    let listings = [step::FIRST_LISTING, step::LATER_LISTING, step::SECOND_CONNECTION];
    let whole = listings.into_iter().filter_map(|label| seen.listing(label, List::Tools));
    let pages = seen.results().filter(|(exchange, _)| exchange.method() == List::Tools.method());
    let mut first_order = BTreeMap::new();
    let is_shuffled = whole.chain(pages.map(|(_, result)| List::Tools.items(result).iter().collect())).any(|tools| {
        let names: Vec<_> = tools.into_iter().map(|tool| List::Tools.identity(tool)).collect();
        let mut set = names.clone();
        set.sort_unstable();
        *first_order.entry(set).or_insert_with(|| names.clone()) != names
    });
    Ok(is_shuffled.then(|| Fault::new("`tools/list` gave the same tools in different orders")).into_iter().collect())
}
