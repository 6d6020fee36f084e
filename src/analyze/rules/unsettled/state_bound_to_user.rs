//! One user's round trip, finished by another.

use super::{carried, check, refused_to_second_user};
use crate::analyze::comparison::{Carrier, Handoff};
use crate::analyze::rules::prelude::*;

pub(in crate::analyze) static RULE: Rule = Rule {
    id: "state-bound-to-user",
    title: "Request state is bound to its user",
    sep: Some(2322),
    spec: "client/elicitation#security-considerations",
    expected: "A retry by another user with the first user's `requestState` is refused.",
    remediation: "Seal the user from the verified token into the state, and compare it on the retry.",
    details: "With `--second-token`, a given call that returns `requestState` is retried as the second user. Binding an \
        elicitation to its user is a MUST, and doing so through the state is a SHOULD, so the finding is one.",
    ..Rule::BASE
};

const NEEDS: &str = "--allow-mutating-probes and --calls FILE with a call that returns `requestState`";

pub(super) static CHECK: Check = check(&RULE, |seen| refused_to_second_user(seen, NEEDS, fault));

fn fault(handoff: &Handoff) -> Option<Fault> {
    let fault = Fault::new(format!("a second user could retry with {}", carried(handoff)));
    matches!(handoff.carrier, Carrier::RequestState).then(|| fault.weighing(Severity::Warning, Level::Should))
}
