//! What names and calls in typescript source refer to.
