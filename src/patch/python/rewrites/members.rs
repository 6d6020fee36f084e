//! The rows of `queries/python` that respell a member or replace a name.
//!
//! `app.remove_tool(name)` becomes `app.local_provider.remove_tool(name)`, and `fn: AnyFunction` becomes
//! `fn: Callable[..., Any]`.

use crate::patch::python::context::Context;
use crate::patch::python::rows::{self, Api};
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

pub(super) fn rewrite<'a>(scan: &Scan<'a>, sdk: Sdk, cx: &mut Context<'a>) {
    for row in &sdk.facts().changes {
        let api = Api::parse(&row.api);
        for site in rows::sites(scan, sdk, &api, None) {
            cx.needs_fastmcp_2 |= sdk == Sdk::Fastmcp && row.before == Some((3, 0));
            let replaced = if api.is_whole_name() { site } else { site.name_part() };
            let new = cx.spell(site, &row.to);
            cx.deleted.push(replaced);
            cx.fix(site, format!("`{}` is now written `{new}`.", site.name()), [replaced.replace(new)]);
        }
    }
}
