//! Each engine's result as a report.

mod analysis;
mod fleet;
mod grade;
