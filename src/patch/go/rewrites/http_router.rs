//! The official SDK serves 2026-07-28 over HTTP only from a stateless handler, which takes sessions away
//! from old clients. So each handler becomes two, chosen by the request's version header.
//!
//! `mcp.NewStreamableHTTPHandler(get, options)` becomes `newMCPHandler(get, options)`.

use std::collections::{BTreeMap, BTreeSet};

use crate::edit::Edit;
use crate::finding::Finding;
use crate::finding::shared_rules::HTTP_ORIGIN_VALIDATED;
use crate::lang::go::Node;
use crate::manifest::go::ModuleVersion;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::Usage;
use crate::patch::model::Options;
use crate::patch::model::rules::LEGACY_ENTRY_POINT;

const HELPER: &str = include_str!("../compat/router.go");
const HELPER_NAME: &str = "newMCPHandler";
const REFUSES: &str = "A handler that keeps sessions refuses 2026-07-28 requests.";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, options: &Options, cx: &mut Context<'p>) {
    if !usage.sdk.is(&GO_SDK) {
        return;
    }
    let sites = usage.served_uses(&["mcp.NewStreamableHTTPHandler"]);
    let (stateless, mut stateful): (Vec<_>, Vec<_>) = sites.iter().partition(|site| is_stateless(**site));
    stateful.retain(|site| !is_routed(usage, *site, &stateless));
    if options.sdk_only {
        stateful
            .drain(..)
            .for_each(|site| cx.draft.report(Finding::in_source(&LEGACY_ENTRY_POINT, site.location(), REFUSES)));
    }

    let guarded = keep_origin_check(usage, &sites, cx);
    if guarded || !stateful.is_empty() {
        widen_written_types(usage, cx);
    }
    // A file that is left out of some builds cannot lend its helper to another.
    let mut by_scope: BTreeMap<_, Vec<Node<'p>>> = BTreeMap::new();
    for site in stateful {
        let source = site.source;
        let own_file = source.is_conditional().then(|| source.file.path());
        by_scope.entry((source.package, source.package_name(), own_file)).or_default().push(site);
    }
    let mut taken = BTreeSet::new();
    for ((package, ..), sites) in by_scope {
        let mut names = (1..).map(|n| if n == 1 { HELPER_NAME.to_owned() } else { format!("{HELPER_NAME}{n}") });
        let is_free = |name: &String| !sites[0].source.package_declares(name) && taken.insert((package, name.clone()));
        let name = names.find(is_free).unwrap_or_default();
        add_helper(sites[0], &name, cx);
        for site in sites {
            cx.release(site);
            cx.fix(&LEGACY_ENTRY_POINT, site, REFUSES, [Edit::replace(site.range(), &name)]);
        }
    }
}

/// Whether the options passed here certainly have `Stateless` set.
fn is_stateless(site: Node<'_>) -> bool {
    let Some(options) = site.call().and_then(|call| call.arguments().get(1).copied()) else { return false };
    let is_true = |value: Node<'_>| value.is("true") || (value.origin().is("true") && is_constant(value));
    let uses = options.core().declaration().and_then(Node::references).unwrap_or_default();
    let is_field = |code: &Node<'_>| code.last_name().is_some_and(|name| name.text() == "Stateless");
    let places = uses.into_iter().map(|variable| variable.parent().filter(is_field).unwrap_or(variable));
    let mut stores = places.filter(|place| place.end() < site.start() && place.assigned().is_some());
    let Some(last) = stores.next_back() else { return options.origin().element("Stateless").is_some_and(is_true) };
    let always_runs = last.ancestors().find(|it| it.is("statement_list")).is_some_and(|it| it.contains(site));
    always_runs && is_field(&last) && last.assigned().is_some_and(is_true)
}

fn is_constant(value: Node<'_>) -> bool {
    value.declaration().and_then(Node::parent).is_some_and(|spec| spec.is("const_spec"))
}

/// Whether the package has a stateless handler too, and looks at the header that tells the eras apart.
fn is_routed<'p>(usage: &Usage<'p>, site: Node<'p>, stateless: &[Node<'p>]) -> bool {
    let beside = |other: &Node<'p>| other.source.package == site.source.package;
    let header = |get: Node<'p>| get.call()?.arguments().first()?.origin().string();
    let tells_era = |name: &str| ["mcp-protocol-version", "mcp-method"].iter().any(|it| it.eq_ignore_ascii_case(name));
    stateless.iter().any(beside) && usage.named("Get").filter(beside).filter_map(header).any(tells_era)
}

/// From v1.4.1 to v1.5 the handler refused foreign origins unasked. Returns whether any site was changed.
fn keep_origin_check<'p>(usage: &Usage<'p>, sites: &[Node<'p>], cx: &mut Context<'p>) -> bool {
    let had_check = usage.from >= ModuleVersion::new(1, 4, 1) && usage.from.before((1, 6));
    if !had_check || !usage.served_uses(&["mcp.StreamableHTTPOptions.CrossOriginProtection"]).is_empty() {
        return false;
    }
    for call in sites.iter().filter_map(|site| site.call()) {
        let Some(http) = cx.qualifier(call, "net/http") else { continue };
        let guard = format!("{http}NewCrossOriginProtection().Handler(");
        let edits = Edit::wrap(call.range(), guard, ")");
        let message = format!("go-sdk {} refuses foreign origins by default, and later releases do not.", usage.from);
        cx.fix(&HTTP_ORIGIN_VALIDATED, call, message, edits);
    }
    !sites.is_empty()
}

/// `*mcp.StreamableHTTPHandler` has no method but `ServeHTTP`, so `http.Handler` does all that it did.
fn widen_written_types<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    for written in usage.uses("mcp.StreamableHTTPHandler") {
        let Some(pointer) = written.parent().and_then(|parent| parent.of_kind("pointer_type")) else {
            let message = "The handler for both eras is an `http.Handler`, not this type.".to_owned();
            cx.cannot_rewrite(written, message, "Use `http.Handler` here");
            continue;
        };
        if let Some(http) = cx.qualifier(written, "net/http") {
            cx.release(written);
            cx.edit(written.source, [Edit::replace(pointer.range(), format!("{http}Handler"))]);
        }
    }
}

fn add_helper<'p>(site: Node<'p>, name: &str, cx: &mut Context<'p>) -> Option<()> {
    let (source, top) = (site.source, site.source.root());
    let (http, mcp) = (cx.qualifier(top, "net/http")?, cx.qualifier(top, &GO_SDK.import_path("mcp"))?);
    let function = HELPER.get(HELPER.find("\n// ")?..)?;
    let function = function.replace("mcp.", &mcp).replace("http.", &http).replace(HELPER_NAME, name);
    let ending = if source.text.ends_with('\n') { "" } else { "\n" };
    cx.edit(source, [Edit::insert(source.text.len(), format!("{ending}{function}"))]);
    Some(())
}
