//! The state of a round trip comes back byte for byte.

use super::trip;
use super::turn::{Fault, Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::Rule;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-mrtr-state-echo",
        title: "`requestState` is echoed unchanged",
        sep: Some(2322),
        spec: "basic/patterns/mrtr#client-requirements-basic-workflow",
        expected: "The retry has exactly the `requestState` of the result that it answers, and none if that had none.",
        remediation: "Treat the state as an opaque string, and replace it on every round.",
        details: "Servers sign or encrypt the state, so any change makes them refuse it. A retry with neither state nor answers looks like a new call, so that case is only an inference.",
        ..MUST
    },
    http_only: false,
    exercise: "Call `round_trip`, and retry.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let Some((_, result)) = trip::retried(turn) else { return bare_repeat(turn) };
    match (result.get("requestState"), trip::state_of(&turn.exchange.sent)) {
        (given, echoed) if given == echoed => RIGHT,
        (None, _) => wrong("The retry has a `requestState`, although the server gave none."),
        (_, None) => wrong("The retry has no `requestState`."),
        _ => wrong("The retry's `requestState` is not the string that the server gave."),
    }
}

/// The same request again, straight after a state that never comes back.
fn bare_repeat(turn: &Turn) -> Option<Mark> {
    let (sent, asked) = (turn.request()?, turn.before.last()?);
    let state = asked.input_required()?.get("requestState")?;
    let comes_back = || turn.after.iter().any(|later| trip::state_of(&later.sent) == Some(state));
    let is_repeat =
        trip::same_target(sent, &asked.sent) && sent.params()["arguments"] == asked.sent.params()["arguments"];
    if trip::carries_input(sent) || !is_repeat || comes_back() {
        return None;
    }
    Some(Err(Fault::new("The request was repeated without the `requestState` that it had just been given.").inferred()))
}
