//! Cursors go back exactly as they came.

use super::turn::{Mark, RIGHT, Turn, wrong};
use super::{Check, MUST};
use crate::finding::Rule;
use crate::grade::offer::tools::CURSORS;
use crate::protocol::List;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-cursor-opaque",
        title: "Cursors are opaque",
        spec: "server/utilities/pagination#implementation-guidelines",
        expected: "A cursor is sent back unchanged, and only an absent `nextCursor` ends a list.",
        remediation: "Do not trim, decode or parse a cursor, and test it for presence, not for truth.",
        details: "The cursor of `tools/list` has spaces, escapes and quotes in it. With `--scenario empty-cursor` the second page has the empty string as its cursor, and a client that got that far is expected to go on.",
        ..MUST
    },
    http_only: false,
    exercise: "Follow `nextCursor` of `tools/list`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let sent = turn.request()?;
    let list = List::from_method(sent.method())?;
    let cursor = sent.params().get("cursor").filter(|cursor| !cursor.is_null())?;
    // The first cursor never changes, so a client may have kept it from an earlier process.
    let was_issued =
        *cursor == CURSORS[0] || turn.before.iter().any(|page| page.next_cursor().is_some_and(|next| cursor == next));
    if list != List::Tools || !was_issued {
        return wrong(format!("`{}` was sent a cursor that the server did not give for it.", list.method()));
    }
    if turn.exchange.next_cursor() == Some("") && !turn.after.iter().any(|later| later.sent.params()["cursor"] == "") {
        return wrong("The client followed one cursor, then took the empty string for the end of the list.");
    }
    RIGHT
}
