//! The given calls that ask for input, for the rules of multi round-trip requests.

use crate::analyze::rules::prelude::*;

/// Each variation costs two more calls, so only the first few that ask are varied.
const MAX_VARIED: usize = 3;

pub(super) const NONE_ASKED: Unjudged = Unjudged::Skipped("needs a call that asks for input in --calls FILE");

/// Also for calls that returned a task, which needs a capability too.
pub(in crate::analyze::rules) static WITHOUT_CAPABILITIES: Probe =
    Probe::calling("a call from a client with no capabilities", |seen| {
        let needy = seen.given_so_far().filter(|(_, answer)| {
            answer.result().is_some_and(|result| result["inputRequests"].is_object() || result["resultType"] == "task")
        });
        needy.take(2 * MAX_VARIED).map(|(call, _)| seen.capable(call).declaring(json!({}))).collect()
    });

/// The given calls whose first answer was `input_required` and had `field`.
pub(super) fn asking_with<'a>(seen: &'a Evidence, field: &'a str) -> impl Iterator<Item = &'a Call> {
    let asking =
        seen.given_so_far().filter(move |(_, answer)| answer.input_required().is_some_and(|r| !r[field].is_null()));
    asking.map(|(call, _)| call).take(MAX_VARIED)
}

/// The requests for input that use `method`, or why none were seen.
pub(super) fn requests_for<'a>(
    seen: &'a Evidence,
    method: &str,
    otherwise: &'static str,
) -> Result<Vec<(&'a Exchange, &'a Value)>, Unjudged> {
    let requests = seen.input_requests().filter(|(_, request)| message::method(request) == method);
    some(requests, seen.given().err().unwrap_or(Unjudged::Skipped(otherwise)))
}
