//! Each engine's result as a report.

mod analysis;
mod comparison;
mod fleet;
mod grade;
mod patch;
mod survey;
mod verification;

pub(crate) use patch::{Summary, View};
pub(crate) use survey::{SourceSurvey, Survey};
