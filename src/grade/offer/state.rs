//! The `requestState` of a round trip. It holds all that the server needs, so any process can take the retry.

use serde_json::Value;

/// It looks like JSON, and any client that parses it and prints it again will change it.
pub(crate) fn mint(ticket: usize, round: u64) -> String {
    format!(r#" {{ "ticket" :{ticket},  "round": {round} , "b":1.0, "a":"\u00e9 é+/%20" }} "#)
}

/// The round that `state` was minted for, unless it has been altered.
pub(crate) fn round(state: &Value) -> Option<u64> {
    let text = state.as_str()?;
    let fields: Value = serde_json::from_str(text).ok()?;
    let round = fields["round"].as_u64()?;
    (mint(fields["ticket"].as_u64()?.try_into().ok()?, round) == text).then_some(round)
}
