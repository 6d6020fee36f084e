//! Why an entry point stays as it is.

use crate::finding::Rule;
use crate::lang::typescript::Node;
use crate::patch::model::rules::{LEGACY_ENTRY_POINT, SHARED_SERVER_INSTANCE};
use crate::patch::typescript::context::Context;

pub(super) struct Obstacle<'a> {
    rule: &'static Rule,
    at: Node<'a>,
    message: String,
    /// Whether the package must stay on its old SDK even when another entry point can move.
    is_breaking: bool,
}

impl<'a> Obstacle<'a> {
    pub(super) fn entry(at: Node<'a>, message: impl Into<String>) -> Self {
        Self { rule: &LEGACY_ENTRY_POINT, at, message: message.into(), is_breaking: false }
    }

    pub(super) fn shared(at: Node<'a>, message: impl Into<String>) -> Self {
        Self { rule: &SHARED_SERVER_INSTANCE, ..Self::entry(at, message) }
    }

    pub(super) fn breaking(self) -> Self {
        self.breaking_if(true)
    }

    pub(super) fn breaking_if(self, is_breaking: bool) -> Self {
        Self { is_breaking, ..self }
    }

    /// With no entry point that speaks 2026-07-28, a new SDK would be all risk and no gain.
    pub(super) fn report(self, cx: &mut Context<'a>, has_other_entry: bool) {
        if has_other_entry && !self.is_breaking {
            cx.partial(self.rule, self.at, self.message)
        } else {
            cx.hold(self.rule, self.at, self.message)
        }
    }
}
