//! Which findings fail a run.

use serde::Deserialize;

use crate::finding::{Enforcement, Finding, Level, Severity};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FailOn {
    /// Ordinary use by a 2026-07-28 client fails
    #[default]
    #[value(alias = "error")]
    #[serde(alias = "error")]
    Breaking,
    /// That, or a deprecated feature is in use
    Deprecated,
    /// Those, or any other MUST or SHOULD is not met
    Warning,
    /// Report only; a run with no verdict still exits 2
    Never,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Strictness {
    /// Only what --fail-on names
    #[default]
    Ready,
    /// Also any MUST of the specification, whatever its severity
    Must,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Threshold {
    pub(crate) fail_on: FailOn,
    pub(crate) strictness: Strictness,
}

impl Threshold {
    pub(crate) fn is_failed_by(self, finding: &Finding) -> bool {
        let least = match self.fail_on {
            FailOn::Breaking => Severity::Breaking,
            FailOn::Deprecated => Severity::Deprecated,
            FailOn::Warning => Severity::Warning,
            FailOn::Never => return false,
        };
        let breaks_a_must = self.strictness == Strictness::Must && finding.level == Level::Must;
        finding.enforcement == Enforcement::Enforced && (finding.severity >= least || breaks_a_must)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::shared_rules::*;

    #[test]
    fn each_threshold_fails_what_it_names() {
        let live = |rule| Finding::live(rule, "", "");
        let findings = [
            live(&RESOURCE_NOT_FOUND_CODE),
            live(&LOGGING_DEPRECATED),
            live(&HTTP_ORIGIN_VALIDATED),
            live(&ERROR_CODE_LEGACY_RANGE),
            live(&RESOURCE_NOT_FOUND_CODE).inferred(),
        ];
        for (fail_on, strictness, failed) in [
            (FailOn::Breaking, Strictness::Ready, [true, false, false, false, false]),
            (FailOn::Deprecated, Strictness::Ready, [true, true, false, false, false]),
            (FailOn::Warning, Strictness::Ready, [true, true, true, true, false]),
            (FailOn::Breaking, Strictness::Must, [true, false, true, false, false]),
            (FailOn::Never, Strictness::Must, [false; 5]),
        ] {
            let threshold = Threshold { fail_on, strictness };
            assert_eq!(findings.each_ref().map(|finding| threshold.is_failed_by(finding)), failed, "{threshold:?}");
        }
    }
}
