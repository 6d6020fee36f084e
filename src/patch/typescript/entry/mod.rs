//! Starts the server in a way that serves both eras.

pub(super) fn rewrite(_cx: &mut super::Context<'_>) {}
