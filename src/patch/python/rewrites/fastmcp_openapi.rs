//! The standalone `fastmcp`: servers that are made from an API's description.
//!
//! Version 2 passed each caller's credentials on to the API, and later ones call it with the server's own. So
//! `from_openapi(spec, client)` becomes `from_openapi(spec, with_caller_headers(client))`.

use crate::lang::python::{Call, Node, words};
use crate::manifest::python::Version;
use crate::patch::model::rules::{SAFEGUARD_OPENS, SDK_DEFAULT_CHANGED};
use crate::patch::python::context::Context;
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

const WHY: &str =
    "A caller's `Authorization` and cookies no longer reach the API, which is called with the server's own.";

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let is_built = |(call, kind): &(Call, Kind)| *kind == Kind::Other(Sdk::Fastmcp) && !scan.in_test(call.code);
    for (call, _) in scan.methods(&["from_openapi", "from_fastapi"]).into_iter().filter(is_built) {
        let why = "`fastmcp` 4 derives other schemas from the API's description, and expects a client of `httpx2`.";
        cx.warn(
            &SDK_DEFAULT_CHANGED,
            call.function,
            why,
            "Compare the tools with `verify`. An `httpx` client still works.",
        );
        if !scan.fastmcp.is_below(Version::new(3, 0)) || scan.serves_only_stdio() {
            continue;
        }
        let client = call.argument(1, "client").filter(|_| call.function.name() == "from_openapi");
        let Some(client) = client.filter(|client| is_only_used_here(scan, *client)) else {
            cx.needs_fastmcp_2 = true;
            cx.hold_for(
                &SAFEGUARD_OPENS,
                call.function,
                WHY,
                "Pass them on in the `auth` of a client that nothing else uses.",
            );
            continue;
        };
        let opening = cx.spell(client, "<compat.with_caller_headers>(");
        cx.fix(client, WHY, client.wrap(&opening, ")"));
        cx.draft.note("Each caller's `Authorization` is still passed on to the API. Remove `with_caller_headers` if it should not be.");
    }
}

/// Whether a client is made for this call. Any other use of it would start to carry the caller's credentials too.
fn is_only_used_here<'a>(scan: &Scan<'a>, client: Node<'a>) -> bool {
    let made = scan.project.constant(client);
    let imports_it = |line: &str| line.contains("import ") && words(line).any(|(_, word)| word == client.text());
    let mut sources = scan.project.files().iter().filter_map(|file| file.text().ok());
    let mut is_imported = || made.statement().is_top_level() && sources.any(|text| text.lines().any(imports_it));
    made.is("call") && (made == client || scan.with_aliases(made)[1..] == [client] && !is_imported())
}
