//! Changes that matter only to the compiler.

pub(crate) mod loose;
pub(crate) mod open;
pub(crate) mod protocol;
pub(crate) mod results;
pub(crate) mod typings;
