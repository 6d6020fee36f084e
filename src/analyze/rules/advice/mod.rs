//! Advice that goes beyond the specification. It runs only on request, and never fails a run.

mod description_injection;
mod latency_budget;
mod legacy_still_served;
mod manifest_budget;
mod tls_posture;
mod tool_descriptions;
mod tools_sorted;

use crate::analyze::check::Check;

pub(super) static CHECKS: &[&Check] = &[
    &legacy_still_served::CHECK,
    &tool_descriptions::CHECK,
    &tools_sorted::CHECK,
    &manifest_budget::CHECK,
    &description_injection::CHECK,
    &tls_posture::CHECK,
    &latency_budget::CHECK,
];
