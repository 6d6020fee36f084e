//! Finds the uses that the rows of `queries/typescript/uses.toml` name.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::finding::shared_rules::INCLUDECONTEXT_VALUES_DEPRECATED;
use crate::lang::typescript::{Call, Node};
use crate::patch::facts::{self, Use};
use crate::patch::typescript::context::{Context, is_product};
use crate::patch::typescript::rewrites::callbacks::Keyed;
use crate::patch::typescript::rewrites::clients::Served;
use crate::patch::typescript::rewrites::clients::questions::written_requests;
use crate::patch::typescript::rewrites::flow::Flow;

pub(crate) static USES: LazyLock<Uses> =
    LazyLock::new(|| facts::load(include_str!("../../../../queries/typescript/uses.toml")));

#[derive(Deserialize)]
pub(crate) struct Uses {
    #[serde(rename = "use")]
    pub(crate) rows: Vec<Use>,
}

pub(crate) fn report<'a>(cx: &mut Context<'a>, handlers: &[Keyed<'a>], flow: &Flow<'a>, served: &Served<'a>) {
    for row in &USES.rows {
        let when = row.when.as_deref();
        if when == Some("moving") && cx.old_files.is_empty() {
            continue;
        }
        let mut sites: Vec<(Node<'a>, &str)> = Vec::new();
        for api in &row.api {
            sites.extend(calls(cx, api, handlers, flow).into_iter().map(|call| (call.callee, Use::last_name(api))));
        }
        if let Some((major, minor)) = row.before {
            sites.retain(|(site, _)| cx.package(site.file()).is_before(major, minor));
        }
        if when == Some("paged") {
            sites.retain(|(site, _)| site.function().unwrap_or(site.file().root()).text().contains("nextCursor"));
        }
        if when == Some("unserved") {
            sites.retain(|(site, _)| !served.contains(site));
        }
        sites.sort();
        sites.dedup();
        if when == Some("first-in-file") {
            sites.dedup_by_key(|(site, _)| site.file());
        }
        for (site, name) in sites {
            row.diagnosis.effect.apply(row.diagnosis.finding(cx.location(site), name), cx.draft);
        }
    }
    for api in ["server.createMessage", "server.requestSampling", "request.sampling/createMessage"] {
        calls(cx, api, handlers, flow).iter().for_each(|call| report_included_context(cx, call));
    }
}

/// The calls of `api` outside tests. `queries/typescript/README.md` says how one is spelled.
fn calls<'a>(cx: &Context<'a>, api: &str, handlers: &[Keyed<'a>], flow: &Flow<'a>) -> Vec<Call<'a>> {
    let mut found = match api.split_once('.') {
        Some(("server", method)) => cx.server_calls(method),
        Some(("client", method)) => cx.client_calls(method),
        Some(("request", method)) => written_requests(cx, method, flow),
        Some((_, method)) => {
            handlers.iter().filter(|keyed| keyed.method == method).map(|keyed| keyed.call.clone()).collect()
        }
        None => cx.sdk_uses(api).into_iter().filter_map(Node::called).chain(cx.constructions(api)).collect(),
    };
    found.retain(|call| is_product(call.node.file()));
    found
}

fn report_included_context<'a>(cx: &mut Context<'a>, call: &Call<'a>) {
    let mut values = call.node.descendants().filter_map(|node| node.property("includeContext"));
    if let Some(value) = values.find(|value| value.string().is_some_and(|text| text != "none")) {
        cx.report(
            &INCLUDECONTEXT_VALUES_DEPRECATED,
            value,
            format!("`includeContext: {}` is deprecated.", value.text()),
        );
    }
}
