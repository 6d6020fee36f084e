//! Keeps the tool schemas that `mcp-go` made from struct tags.
//!
//! v0.46.0 changed the library behind `WithInputSchema`. The new one reads `jsonschema:"required"` as a
//! description, and meets `description=…` or `minimum=1` by leaving the tool with an empty schema. All of
//! that compiles. The old library is already in the module's graph, so a small helper goes on using it.

use std::collections::BTreeMap;

use crate::edit::Edit;
use crate::lang::go::Code;
use crate::patch::go::changes::Changes;
use crate::patch::go::sdk::MCP_GO;
use crate::patch::go::usage::Usage;
use crate::patch::rules::SDK_API_CHANGED;
use crate::workspace::paths;

const HELPER: &str = include_str!("../helpers/schemas.go");
/// Each option of the SDK, and its stand-in in the helper.
const OPTIONS: [(&str, &str); 2] =
    [("mcp.WithInputSchema", "withInputSchema"), ("mcp.WithOutputSchema", "withOutputSchema")];

pub(super) fn rewrite<'p>(usage: &Usage<'p>, changes: &mut Changes<'p>) {
    if !usage.predates(&MCP_GO, (0, 46)) || !usage.mentions.has_schema_tags {
        return;
    }
    let mut by_package: BTreeMap<_, Vec<(Code<'p>, &str)>> = BTreeMap::new();
    for (api, stand_in) in OPTIONS {
        for site in usage.uses(api) {
            by_package
                .entry((site.source.file.folder(), site.source.package_name()))
                .or_default()
                .push((site, stand_in));
        }
    }
    for ((folder, package), sites) in by_package {
        let message =
            "Since mcp-go v0.46.0 this option reads `jsonschema` tags differently, and can leave the schema empty.";
        let (first, _) = sites[0];
        let only_tests = sites.iter().all(|(site, _)| site.source.is_test());
        let path = paths::join(folder, if only_tests { "mcp_schemas_test.go" } else { "mcp_schemas.go" });
        if ["withInputSchema", "withOutputSchema", "reflectToolSchema"]
            .iter()
            .any(|name| first.source.package_mentions(name))
        {
            changes.needs_new_sdk(first, message.to_owned(), &MCP_GO);
            continue;
        }
        for &(site, stand_in) in &sites {
            changes.release(site);
            changes.fix(&SDK_API_CHANGED, site, message.to_owned(), [Edit::replace(site.range(), stand_in)]);
        }
        let is_spare = |part: &&str| {
            let unused = |name: &&str| !sites.iter().any(|(_, used)| used == name);
            OPTIONS.map(|(_, name)| name).into_iter().filter(unused).any(|name| part.starts_with(name))
        };
        let parts: Vec<&str> = HELPER.split("\n// ").filter(|part| !is_spare(part)).collect();
        changes.create(path, parts.join("\n// ").replacen("package helpers", &format!("package {package}"), 1));
        changes.note(
            "Tool schemas still come from invopop/jsonschema, so that `jsonschema` struct tags mean what they did.",
        );
    }
}
