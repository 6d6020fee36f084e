//! The rules for clients. Each is a pure function that marks one exchange of a transcript.

mod accept;
mod arguments_valid;
mod base64_sentinel;
mod cache;
mod cancel_progress;
mod cursor_opaque;
mod declares_capabilities;
mod deprecated_features;
mod drops_invalid_tool;
mod elicitation_safe;
mod era_probe;
mod header_retry;
mod info_sent;
mod jsonrpc_shape;
mod meta_required;
mod method_header;
mod mirrors;
mod mrtr_isolation;
mod mrtr_new_id;
mod mrtr_responses;
mod mrtr_state_echo;
mod name_header;
mod no_legacy_traffic;
mod no_network_ref;
mod param_mirrored;
mod result_type;
mod schema_preserved;
mod stream_recovery;
mod trip;
pub(super) mod turn;
pub(super) mod unsettled;
mod version_header;
mod version_retry;

use crate::finding::{Owner, Rule, Severity};
use crate::transcript::Transport;
use turn::{Mark, Turn};

pub(super) use arguments_valid::CHECK as ARGUMENTS_VALID;
pub(super) use jsonrpc_shape::malformation;
pub(super) use meta_required::missing_field;
pub(super) use no_legacy_traffic::{CHECK as NO_LEGACY_TRAFFIC, legacy_cause};

pub(super) struct Check {
    pub(super) rule: Rule,
    pub(super) http_only: bool,
    /// What to do to exercise it.
    pub(super) exercise: &'static str,
    pub(super) mark: fn(&Turn) -> Option<Mark>,
}

impl Check {
    pub(super) fn applies_to(&self, transport: Transport) -> bool {
        !self.http_only || transport == Transport::Http
    }
}

/// Most of what a client must do is its SDK's job, and a server may refuse a request that gets it wrong.
const MUST: Rule = Rule { severity: Severity::Breaking, owner: Owner::Sdk, ..Rule::BASE };

const ANY_REQUEST: &str = "Send any request.";

pub(super) static CHECKS: &[&Check] = &[
    &no_legacy_traffic::CHECK,
    &jsonrpc_shape::CHECK,
    &meta_required::CHECK,
    &info_sent::CHECK,
    &accept::CHECK,
    &version_header::CHECK,
    &method_header::CHECK,
    &name_header::CHECK,
    &param_mirrored::CHECK,
    &base64_sentinel::CHECK,
    &arguments_valid::CHECK,
    &schema_preserved::CHECK,
    &cursor_opaque::CHECK,
    &declares_capabilities::CHECK,
    &mrtr_responses::CHECK,
    &mrtr_state_echo::CHECK,
    &mrtr_new_id::CHECK,
    &mrtr_isolation::CHECK,
    &elicitation_safe::CHECK,
    &cache::CHECK,
    &cancel_progress::CHECK,
    &deprecated_features::CHECK,
    &version_retry::CHECK,
    &drops_invalid_tool::CHECK,
    &header_retry::CHECK,
    &no_network_ref::CHECK,
    &stream_recovery::CHECK,
    &result_type::CHECK,
    &era_probe::CHECK,
];

/// The checks whose failure a server must answer with -32020.
pub(super) static HEADER_CHECKS: [&Check; 5] = [
    &version_header::CHECK,
    &method_header::CHECK,
    &name_header::CHECK,
    &param_mirrored::CHECK,
    &base64_sentinel::CHECK,
];

/// Every rule, for the catalog.
pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    CHECKS.iter().map(|check| &check.rule).chain(unsettled::ALL.iter().map(|unsettled| &unsettled.rule))
}
