//! What names and calls in go source refer to.
