//! The project's functions that the SDK calls.

use crate::lang::typescript::{Call, Node};

/// A callback that the SDK calls, and which of its parameters is the context.
#[derive(Clone, Copy)]
pub(crate) struct Handler<'a> {
    pub(crate) callback: Node<'a>,
    pub(crate) position: usize,
}

/// A handler that was set, with the method that it serves.
pub(crate) struct Keyed<'a> {
    /// Empty when only a schema of the project's own tells.
    pub(crate) method: String,
    pub(crate) call: Call<'a>,
}

impl<'a> Keyed<'a> {
    pub(crate) fn handler(&self) -> Option<Handler<'a>> {
        if self.method.starts_with("notifications/") {
            return None;
        }
        self.call.argument(1).map(|callback| Handler { callback, position: 1 })
    }
}

/// The parameter of `function` that receives the argument at `position`.
pub(crate) fn receiving(function: Node<'_>, position: usize) -> Option<Node<'_>> {
    let parameters = function.parameters();
    parameters.get(position).or(parameters.last().filter(|last| last.is("rest_pattern"))).copied()
}
