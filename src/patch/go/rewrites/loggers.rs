//! `mcp-go`'s transports take a `*slog.Logger` since v0.55.0. A small adapter keeps the logger that they were given.
//!
//! `server.WithLogger(logger)` becomes `server.WithStreamableHTTPLogger(slogTo(logger))`.

use crate::edit::Edit;
use crate::lang::go::Node;
use crate::patch::go::compat::HelperFile;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::MCP_GO;
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::SDK_API_CHANGED;

const HELPER: HelperFile = HelperFile {
    stem: "mcp_logger",
    template: include_str!("../compat/logger.go"),
    optional: &[],
    shared: &["printfLogger", "printfHandler", "slogTo"],
};

/// Each option that takes a logger, and its new name if it has one.
const OPTIONS: &[(&str, Option<&str>)] = &[
    ("server.WithLogger", Some("WithStreamableHTTPLogger")),
    ("client/transport.WithLogger", None),
    ("client/transport.WithHTTPLogger", None),
    ("client/transport.WithSSELogger", None),
    ("client/transport.WithCommandLogger", None),
];

const CHANGE: &str = "mcp-go logs through `log/slog` since v0.55.0.";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    if !usage.predates(&MCP_GO, (0, 55)) {
        return;
    }
    let mut uses = Vec::new();
    for &(api, new_name) in OPTIONS {
        for site in usage.uses(api) {
            let Some(logger) = site.call().and_then(|call| call.arguments().first().copied()) else {
                cx.needs_new_sdk(site, CHANGE, &MCP_GO);
                continue;
            };
            let mut edits =
                Vec::from_iter(new_name.zip(site.last_name()).map(|(new, old)| Edit::replace(old.range(), new)));
            if let Some(default) = default_logger(usage, logger) {
                cx.release(default);
                edits.extend(
                    cx.qualifier(site, "log/slog").map(|slog| Edit::replace(default.range(), slog + "Default")),
                );
            } else {
                edits.extend(Edit::wrap(logger.range(), "slogTo(", ")"));
                uses.push((site, "slogTo"));
            }
            cx.fix(&SDK_API_CHANGED, site, CHANGE, edits);
        }
    }
    for site in usage.uses("util.Logger") {
        cx.release(site);
        cx.fix(&SDK_API_CHANGED, site, CHANGE, [Edit::replace(site.range(), "printfLogger")]);
        uses.push((site, "printfLogger"));
    }
    HELPER.add(&uses, cx);
}

/// The function in `util.DefaultLogger()`.
fn default_logger<'p>(usage: &Usage<'p>, logger: Node<'p>) -> Option<Node<'p>> {
    logger.field("function").filter(|function| function.symbol().is_some_and(|it| usage.is(it, "util.DefaultLogger")))
}
