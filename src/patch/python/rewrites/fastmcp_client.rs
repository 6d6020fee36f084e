//! The standalone `fastmcp`: its client, which now negotiates 2026-07-28 unless it is told not to.
//!
//! `Client(url)` becomes `Client(url, mode="legacy")`.

use crate::lang::python::Call;
use crate::patch::model::rules::OWN_CLIENT_CHANGED;
use crate::patch::python::context::{Context, finding};
use crate::patch::python::scan::{Kind, Scan};
use crate::patch::python::sdk::Sdk;

/// What a client has only after the handshake.
const HANDSHAKE_MEMBERS: &[&str] =
    &["ping", "initialize", "initialize_result", "set_logging_level", "send_roots_list_changed", "get_session_id"];
const HANDSHAKE_ARGUMENTS: &[&str] =
    &["elicitation_handler", "sampling_handler", "log_handler", "message_handler", "roots"];

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    let members = scan.members(HANDSHAKE_MEMBERS).into_iter().filter(|(_, kind)| *kind == Kind::Other(Sdk::Fastmcp));
    let members: Vec<_> = members.map(|(member, _)| member).collect();
    // A test's client is not on stdio, and only a session keeps its state.
    let has_state = !scan.stored_state().is_empty();
    let needs_handshake = |client: &Call| {
        // A fixture in `conftest.py` serves the other files.
        let is_shared = !scan.in_test(client.code) || client.code.source.file.name() == "conftest.py";
        has_state
            || members.iter().any(|member| is_shared || member.file() == client.code.file())
            || client.keywords().any(|keyword| HANDSHAKE_ARGUMENTS.contains(&keyword.name()))
    };
    for client in scan.constructions(Sdk::Fastmcp, "Client").iter().filter(|client| client.keyword("mode").is_none()) {
        let why = "This client would now negotiate 2026-07-28, which has no handshake, no `ping` and no session.";
        if needs_handshake(client) || (!scan.in_test(client.code) && !cx.options.native) {
            let edit = client.append(&[format!("mode={}", scan.quoted(client.code, "legacy"))]);
            cx.draft.fix(finding(&OWN_CLIENT_CHANGED, client.code, why), [edit]);
        } else if !scan.in_test(client.code) {
            cx.draft.note("The project's `fastmcp` clients now negotiate 2026-07-28 with servers that offer it.");
        }
    }
}
