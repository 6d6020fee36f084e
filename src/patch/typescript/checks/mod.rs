//! Finds what no rewrite covers, and says what it means for the package.

pub(super) mod confirmations;
pub(super) mod content;
pub(super) mod hazards;
pub(super) mod params;
pub(super) mod sessions;
pub(super) mod uses;
