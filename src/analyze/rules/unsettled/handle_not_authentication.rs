//! One user's handle or task, in another user's hands.

use super::{carried, check, refused_to_second_user};
use crate::analyze::comparison::{Carrier, Handoff};
use crate::analyze::rules::prelude::*;

pub(in crate::analyze) static RULE: Rule = Rule {
    id: "handle-not-authentication",
    title: "Holding a handle is not enough to use it",
    sep: Some(2567),
    spec: "https://modelcontextprotocol.io/docs/2026-07-28/tutorials/security/security_best_practices#state-handle-hijacking",
    expected: "A handle or task id that one user was given is refused for another.",
    remediation: "Store the state under the user from the verified token as well as the handle.",
    details: "With `--second-token`, a given call is made as the first user. If it returns a task, or a field such as \
        `basket_id` that a later given call takes as an argument, that is passed on as the second user. Users may \
        be meant to share what a handle names, so for handles this is only an inference.",
    ..Rule::BASE
};

const NEEDS: &str =
    "--allow-mutating-probes and --calls FILE in which one call returns a handle and a later one takes it";

pub(super) static CHECK: Check = check(&RULE, |seen| refused_to_second_user(seen, NEEDS, fault));

fn fault(handoff: &Handoff) -> Option<Fault> {
    let fault = Fault::new(format!("a second user could use {}", carried(handoff)));
    match handoff.carrier {
        Carrier::RequestState => None,
        Carrier::TaskId => Some(fault),
        Carrier::Handle { .. } => Some(fault.inferred()),
    }
}
