//! Dependency declarations: read with spans, changed through edits.

pub(crate) mod go;
pub(crate) mod npm;
pub(crate) mod other;
pub(crate) mod python;
mod references;

pub(crate) use references::{Reference, references};
