//! State that is keyed on the session, in a server that only runs on stdio. There the process is the session.
//!
//! `carts[ctx.session]` becomes `carts[SESSION_ID]`, and `ctx.session_id` becomes `SESSION_ID`.

use crate::finding::shared_rules::EXPLICIT_STATE_HANDLES;
use crate::lang::python::{Call, Node};
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::Scan;

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let (keys, ids) = (scan.session_keys(), scan.session_ids());
    let sites: Vec<Node> = keys.iter().chain(&ids).copied().filter(|site| !scan.in_test(*site)).collect();
    // Each file could get a copy of the helper, and so an id of its own.
    let is_in_one_file = sites.iter().all(|site| site.file() == sites[0].file());
    if sites.is_empty()
        || !is_in_one_file
        || !scan.serves_only_stdio()
        || !keys.iter().all(|key| is_only_a_key(scan, *key))
    {
        return;
    }
    for site in sites {
        let id = cx.spell(site, "<compat.SESSION_ID>");
        let why = "The session no longer lasts from one request to the next. On stdio, the process does.";
        cx.draft.fix(finding(&EXPLICIT_STATE_HANDLES, site, why), [site.replace(id)]);
        cx.settled.insert(site);
    }
}

/// Whether a string would do as well as the session: nothing takes it out of its table again, or holds it weakly.
fn is_only_a_key<'a>(scan: &Scan<'a>, session: Node<'a>) -> bool {
    if !session.is("attribute") {
        return false;
    }
    let call = Call::taking(session);
    if call.as_ref().is_some_and(|call| matches!(call.function.text(), "id" | "hash")) {
        return true;
    }
    let table = match (call, session.parent()) {
        (Some(call), _) if matches!(call.function.name(), "get" | "setdefault" | "pop") => call.function.object(),
        (None, Some(parent)) if parent.is("subscript") => parent.field("value"),
        (None, Some(parent)) if parent.is("comparison_operator") => parent.children().last(),
        _ => None,
    };
    let Some((table, module)) = table.zip(scan.project.module(session.file()).ok()) else { return false };
    let is_lookup = |used: Node| {
        let is_method =
            used.member().is_some_and(|member| matches!(member.name(), "get" | "setdefault" | "pop" | "clear"));
        is_method || used.subscript().is_some() || used.inside("comparison_operator").is_some() || used.is_assigned()
    };
    let made = scan.project.constant(table);
    let is_dict = made.is("dictionary")
        || Call::new(made).is_some_and(|call| matches!(call.function.name(), "dict" | "defaultdict"));
    is_dict && module.variables(|word| word == table.text()).all(is_lookup)
}
