//! Discovery, versions and statelessness.

mod client_capabilities_per_request;
mod client_info_optional;
mod declared_capability_served;
mod discover_result_shape;
mod explicit_state_handles;
mod extensions_capabilities;
mod initialize_handshake_removed;
mod initialize_text_heuristic;
mod legacy_rejection_names_versions;
mod meta_envelope_accepted;
mod protocol_version_per_request;
pub(super) mod refusal;
mod served_capability_declared;
mod server_discover_required;
mod server_info_in_results;
mod session_dependent_lists;
mod unsupported_version_error;

use crate::analyze::check::Check;

pub(super) static CHECKS: &[&Check] = &[
    &server_discover_required::CHECK,
    &discover_result_shape::CHECK,
    &initialize_handshake_removed::CHECK,
    &meta_envelope_accepted::CHECK,
    &client_info_optional::CHECK,
    &protocol_version_per_request::CHECK,
    &client_capabilities_per_request::CHECK,
    &unsupported_version_error::CHECK,
    &legacy_rejection_names_versions::CHECK,
    &server_info_in_results::CHECK,
    &declared_capability_served::CHECK,
    &served_capability_declared::CHECK,
    &extensions_capabilities::CHECK,
    &session_dependent_lists::CHECK,
    &explicit_state_handles::CHECK,
    &initialize_text_heuristic::CHECK,
];
