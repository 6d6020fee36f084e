//! The specification's registry of deprecated features.

use jiff::civil::{Date, date};

pub(crate) struct Feature {
    /// The id of the rule that reports it.
    pub(crate) rule: &'static str,
    pub(crate) name: &'static str,
    pub(crate) deprecated_in: &'static str,
    /// From this day a new revision may drop it.
    pub(crate) earliest_removal: Date,
    pub(crate) replacement: &'static str,
}

/// Twelve months after the revision, the shortest window that the lifecycle policy allows.
const A_YEAR_ON: Date = date(2027, 7, 28);

/// The soonest removal comes first.
pub(crate) static FEATURES: &[Feature] = &[
    Feature {
        rule: "http-sse-transport-deprecated",
        name: "HTTP+SSE transport",
        deprecated_in: "2025-03-26",
        // Three months after SEP-2596 became Final.
        earliest_removal: date(2026, 9, 3),
        replacement: "Streamable HTTP",
    },
    Feature {
        rule: "logging-deprecated",
        name: "Logging",
        deprecated_in: "2026-07-28",
        earliest_removal: A_YEAR_ON,
        replacement: "stderr, or OpenTelemetry",
    },
    Feature {
        rule: "roots-deprecated",
        name: "Roots",
        deprecated_in: "2026-07-28",
        earliest_removal: A_YEAR_ON,
        replacement: "Tool arguments, or configuration",
    },
    Feature {
        rule: "sampling-deprecated",
        name: "Sampling",
        deprecated_in: "2026-07-28",
        earliest_removal: A_YEAR_ON,
        replacement: "The model provider's API",
    },
    Feature {
        rule: "includecontext-values-deprecated",
        name: "includeContext values",
        deprecated_in: "2025-11-25",
        earliest_removal: A_YEAR_ON,
        replacement: "Omit the field",
    },
    Feature {
        rule: "auth-dcr-deprecated",
        name: "Dynamic Client Registration",
        deprecated_in: "2026-07-28",
        earliest_removal: A_YEAR_ON,
        replacement: "Client ID Metadata Documents",
    },
];
