//! Pairs a retry with the `input_required` result that it answers.

use serde_json::Value;

use super::turn::Turn;
use crate::protocol::header;
use crate::transcript::{Exchange, Sent, Transport};

/// Where a request's state and answers came from.
pub(super) enum Origin<'a> {
    /// It retries this exchange, whose result is given too.
    Retries(&'a Exchange, &'a Value),
    /// They belong to another request, or to none.
    Elsewhere,
}

pub(super) fn state_of(sent: &Sent) -> Option<&Value> {
    sent.params().get("requestState").filter(|state| !state.is_null())
}

pub(super) fn carries_input(sent: &Sent) -> bool {
    let answers = &sent.params()["inputResponses"];
    state_of(sent).is_some() || !(answers.is_null() || answers.as_object().is_some_and(serde_json::Map::is_empty))
}

/// Whether both name the same tool, prompt or resource.
pub(super) fn same_target(a: &Sent, b: &Sent) -> bool {
    a.method() == b.method()
        && header::name_field(a.method()).is_none_or(|field| a.params()[field] == b.params()[field])
}

/// `None` for a request that is not a retry, or that may retry what an earlier stdio process asked.
pub(super) fn origin<'a>(turn: &Turn<'a>) -> Option<Origin<'a>> {
    let sent = turn.request().filter(|sent| carries_input(sent))?;
    let state = state_of(sent);
    let asks = || turn.before.iter().rev().filter_map(|exchange| Some((exchange, exchange.input_required()?)));
    let issuer = asks().find(|(_, result)| state.is_some() && result.get("requestState") == state);
    let latest = asks().find(|(asked, _)| same_target(&asked.sent, sent));
    let (asked, result) = match (issuer, latest) {
        (Some((asked, _)), _) if !same_target(&asked.sent, sent) => return Some(Origin::Elsewhere),
        // The state of an earlier round, sent again in answer to a later one.
        (Some(_), Some(latest)) if state_of(&latest.0.sent) == state => latest,
        (Some(ask), _) | (None, Some(ask)) => ask,
        (None, None) if turn.transport == Transport::Stdio && asks().next().is_none() => return None,
        (None, None) => return Some(Origin::Elsewhere),
    };
    Some(Origin::Retries(asked, result))
}

/// The exchange that this request retries, and its result.
pub(super) fn retried<'a>(turn: &Turn<'a>) -> Option<(&'a Exchange, &'a Value)> {
    match origin(turn)? {
        Origin::Retries(asked, result) => Some((asked, result)),
        Origin::Elsewhere => None,
    }
}
