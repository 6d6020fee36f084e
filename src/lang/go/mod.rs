//! What Go source means: the declaration behind a name, and the type of an expression.
//!
//! This is not a type checker. It follows what is written in the project, and says so when it cannot tell.

mod bindings;
mod comments;
mod imports;
mod program;
mod shapes;
#[cfg(test)]
mod tests;
mod types;

pub(crate) use bindings::Symbol;
pub(crate) use comments::realign_comments;
pub(crate) use imports::ImportChanges;
pub(crate) use program::{Program, Source};
pub(crate) use shapes::Node;
pub(crate) use types::Type;
