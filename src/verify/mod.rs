//! Runs a server before and after its migration, and compares the two.
