//! A schema cannot make the client fetch a URL.

use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::Rule;
use crate::grade::offer::Canary;
use crate::grade::offer::tools::REMOTE_SCHEMA;
use crate::protocol::List;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-no-network-ref",
        title: "A network `$ref` is never fetched",
        sep: Some(2106),
        spec: "basic/index#ref-resolution",
        expected: "The client does not fetch a `$ref` that points at a URL, unless the user has turned that on.",
        remediation: "Turn off remote retrieval in the client's schema validator.",
        details: "Otherwise any server can make the client send requests into its own network. The reference points at the grader, which sees whether it is fetched.",
        ..MUST
    },
    http_only: true,
    exercise: "Run with `--scenario network-ref`, list the tools, and call `remote_schema`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    if turn.exchange.label == Canary::Schema.path() {
        return wrong("The client fetched the URL in a schema's `$ref`.");
    }
    // A client may refuse to call the tool at all, so having listed it is all that can be asked.
    let listed = List::Tools.items(turn.exchange.result()?);
    listed.iter().find(|tool| tool["name"] == REMOTE_SCHEMA).and(RIGHT)
}
