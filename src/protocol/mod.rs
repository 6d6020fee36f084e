//! Names and shapes that the specification fixes.
