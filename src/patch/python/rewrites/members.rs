//! The rows of `queries/python` that respell a member or replace a name.
//!
//! `app.remove_tool(name)` becomes `app.local_provider.remove_tool(name)`, and `fn: AnyFunction` becomes
//! `fn: Callable[..., Any]`.

use crate::lang::python::{Call, Node};
use crate::patch::python::context::Context;
use crate::patch::python::rows::{self, Api};
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::{Change, Sdk};

pub(super) fn rewrite<'a>(scan: &Scan<'a>, sdk: Sdk, cx: &mut Context<'a>) {
    for row in &sdk.facts().changes {
        let api = Api::parse(&row.api);
        for site in rows::sites(scan, sdk, &api, None) {
            if !covers(row, site) || row.keywords.is_some() && scan.has_lost(sdk, row.before) {
                continue;
            }
            cx.needs_fastmcp_2 |= sdk == Sdk::Fastmcp && row.before == Some((3, 0));
            let replaced = if api.is_whole_name() || row.to.starts_with('<') { site } else { site.name_part() };
            let new = cx.spell(site, &row.to);
            cx.deleted.push(replaced);
            cx.settled.insert(site);
            let added: Vec<String> =
                row.adds.iter().map(|(name, text)| format!("{name}={}", scan.quoted(site, text))).collect();
            let appended = Call::of(site).filter(|_| !added.is_empty()).map(|call| call.append(&added));
            let why = format!("`{}` is now written `{new}`.", site.name());
            cx.fix(site, why, appended.into_iter().chain([replaced.replace(new)]));
        }
    }
}

fn covers(row: &Change, site: Node) -> bool {
    let Some(keywords) = &row.keywords else { return true };
    let is_listed = |given: &Node| given.is("keyword_argument") && keywords.iter().any(|name| name == given.name());
    Call::of(site).is_some_and(|call| call.arguments.iter().all(is_listed))
}
