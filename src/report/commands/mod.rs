//! Each engine's result as a report.

mod analysis;
mod fleet;
mod grade;
mod patch;

pub(crate) use patch::{Summary, View};
