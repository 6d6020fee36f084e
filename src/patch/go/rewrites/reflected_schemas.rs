//! Keeps the tool schemas that `mcp-go` made from struct tags.
//!
//! v0.46.0 changed the library behind `WithInputSchema`. The new one reads `jsonschema:"required"` as a
//! description, and meets `description=…` or `minimum=1` by leaving the tool with an empty schema. All of
//! that compiles. The old library is already in the module's graph, so a small helper goes on using it.
//!
//! `mcp.WithInputSchema[Args]()` becomes `withInputSchema[Args]()`.

use crate::edit::Edit;
use crate::patch::go::compat::HelperFile;
use crate::patch::go::context::Context;
use crate::patch::go::sdk::MCP_GO;
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::SDK_API_CHANGED;

const HELPER: HelperFile = HelperFile {
    stem: "mcp_schemas",
    template: include_str!("../compat/schemas.go"),
    optional: &["withInputSchema", "withOutputSchema"],
    shared: &["reflectToolSchema"],
};

const CHANGE: &str =
    "Since mcp-go v0.46.0 this option reads `jsonschema` tags differently, and can leave the schema empty.";

pub(super) fn rewrite<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    if !usage.predates(&MCP_GO, (0, 46)) || !usage.has_schema_tags {
        return;
    }
    let mut uses = Vec::new();
    for (api, stand_in) in [("mcp.WithInputSchema", "withInputSchema"), ("mcp.WithOutputSchema", "withOutputSchema")] {
        for site in usage.uses(api) {
            cx.release(site);
            cx.fix(&SDK_API_CHANGED, site, CHANGE, [Edit::replace(site.range(), stand_in)]);
            uses.push((site, stand_in));
        }
    }
    if !uses.is_empty() {
        HELPER.add(&uses, cx);
        cx.draft.note(
            "Tool schemas still come from invopop/jsonschema, so that `jsonschema` struct tags mean what they did.",
        );
    }
}
