//! What names and calls in python source refer to.
