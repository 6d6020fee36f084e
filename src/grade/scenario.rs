//! The ways in which the server can be told to make life hard for a client.

use serde::{Deserialize, Serialize};

use crate::transcript::{Exchange, Transport};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scenario {
    /// Refuse the first request with -32022, naming 2026-07-28 as supported
    VersionRetry,
    /// Refuse every request with -32022, naming only a future version
    NoCommonVersion,
    /// List tools with invalid `x-mcp-header` annotations (HTTP)
    InvalidTools,
    /// Rename a mirrored header between `tools/list` and the call (HTTP)
    ChangedHeader,
    /// List a tool whose schema has a `$ref` to a URL on the grader (HTTP)
    NetworkRef,
    /// Cut the response stream of a call (HTTP)
    BrokenStream,
    /// Use the empty string as a cursor of `tools/list`
    EmptyCursor,
    /// Add tools whose results have no `resultType`, or an unknown one
    ResultTypes,
    /// Be a 2025 server that refuses a modern request with -32601
    LegacyMethodNotFound,
    /// Be a 2025 server that refuses a modern request with -32602
    LegacyInvalidParams,
    /// Be a 2025 server that never answers a modern request (stdio)
    LegacySilent,
}

impl Scenario {
    pub(super) const LEGACY: [Self; 3] = [Self::LegacyMethodNotFound, Self::LegacyInvalidParams, Self::LegacySilent];

    /// Its name on the command line, which also labels each exchange that it changed.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::VersionRetry => "version-retry",
            Self::NoCommonVersion => "no-common-version",
            Self::InvalidTools => "invalid-tools",
            Self::ChangedHeader => "changed-header",
            Self::NetworkRef => "network-ref",
            Self::BrokenStream => "broken-stream",
            Self::EmptyCursor => "empty-cursor",
            Self::ResultTypes => "result-types",
            Self::LegacyMethodNotFound => "legacy-method-not-found",
            Self::LegacyInvalidParams => "legacy-invalid-params",
            Self::LegacySilent => "legacy-silent",
        }
    }

    pub(super) fn changed(self, exchange: &Exchange) -> bool {
        exchange.label == self.name()
    }

    /// Whether a correct client may end with an error.
    pub(super) fn may_stop_the_client(self) -> bool {
        matches!(self, Self::VersionRetry | Self::NoCommonVersion | Self::ResultTypes | Self::BrokenStream)
    }

    /// Whether it takes over every answer, and so would hide any other scenario.
    fn is_exclusive(self) -> bool {
        self == Self::NoCommonVersion || Self::LEGACY.contains(&self)
    }

    fn only_transport(self) -> Option<Transport> {
        match self {
            Self::InvalidTools | Self::ChangedHeader | Self::NetworkRef | Self::BrokenStream => Some(Transport::Http),
            Self::LegacySilent => Some(Transport::Stdio),
            _ => None,
        }
    }

    /// Refuses a choice in which some scenario could have no effect.
    pub(crate) fn check(chosen: &[Self], transport: Transport) -> Result<(), String> {
        for &scenario in chosen {
            let name = scenario.name();
            if let Some(needed) = scenario.only_transport().filter(|&needed| needed != transport) {
                return Err(format!("the scenario `{name}` works only over {}", needed.name()));
            }
            if scenario.is_exclusive() && chosen.iter().any(|&other| other != scenario) {
                return Err(format!("the scenario `{name}` changes every answer, so run it on its own"));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn each_name_is_the_one_on_the_command_line() {
        for scenario in Scenario::value_variants() {
            assert_eq!(scenario.to_possible_value().unwrap().get_name(), scenario.name());
        }
    }

    #[test]
    fn a_scenario_that_could_have_no_effect_is_refused() {
        assert!(Scenario::check(&[Scenario::InvalidTools], Transport::Stdio).is_err());
        assert!(Scenario::check(&[Scenario::EmptyCursor, Scenario::NoCommonVersion], Transport::Http).is_err());
        assert!(Scenario::check(&[Scenario::EmptyCursor, Scenario::InvalidTools], Transport::Http).is_ok());
    }
}
