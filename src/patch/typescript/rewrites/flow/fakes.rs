//! A context that a test builds by hand takes the shape that the code under test now reads.
//!
//! ```diff
//! -handler(args, { sendNotification: spy })
//! +handler(args, { mcpReq: { notify: spy } })
//! ```

use std::collections::BTreeSet;

use super::members;
use crate::lang::typescript::Node;
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::typescript::context::Context;

/// Members that give a context away, unlike `signal` and `_meta`.
const TELLING: [&str; 3] = ["sendNotification", "sendRequest", "authInfo"];
const BY_HAND: &str = "If this stands for a handler's context, the code now reads it under `mcpReq` and `http`.";

/// `is_uniform` says that no code still reads the old names from a context.
pub(super) fn rewrite<'a>(cx: &mut Context<'a>, reads: &[(Node<'a>, &'a str)], is_uniform: bool) {
    let mut objects = BTreeSet::new();
    for name in TELLING.into_iter().filter(|name| reads.iter().any(|(_, read)| read == name)) {
        let keys = cx.program.tests_containing(&[name]).into_iter().flat_map(|file| file.spelled(name));
        let entries = keys.map(|key| key.inside("pair").filter(|_| key.role() == "key").unwrap_or(key));
        objects.extend(entries.filter_map(|entry| entry.inside("object")).filter(|object| has_old_shape(*object)));
    }
    for object in objects {
        if is_uniform && members::is_grouped(object) && is_only_given_to_handlers(cx, object) {
            members::regroup(cx, object);
        } else {
            cx.warn(&SDK_API_CHANGED, object, BY_HAND);
        }
    }
}

fn has_old_shape(object: Node<'_>) -> bool {
    let is_member = |key: &str| key == "sessionId" || members::MOVED.iter().any(|(old, ..)| *old == key);
    object.children().all(|entry| entry.key().is_some_and(is_member) && !entry.is("method_definition"))
}

/// A handler that a test takes out of a spy cannot be traced. The project's own functions and the test's matchers can.
fn is_only_given_to_handlers<'a>(cx: &Context<'a>, object: Node<'a>) -> bool {
    let variable = object.wrapped().inside("variable_declarator").and_then(|declarator| declarator.field("name"));
    let is_last_argument = |value: Node<'a>| {
        value.passed().is_some_and(|(call, position)| {
            position + 1 == call.arguments.len()
                && !call.callee.text().starts_with("expect")
                && cx.program.functions(call.callee).is_empty()
        })
    };
    variable.map_or(vec![object], Node::references).into_iter().all(is_last_argument)
}
