//! Multi round-trip requests, by which a server now asks its client for input.

mod elicitation_request_valid;
mod missing_capability_error;
mod mrtr_declared_capabilities;
mod mrtr_input_required;
mod mrtr_response_handling;
mod mrtr_state_integrity;
mod mrtr_supported_methods;
pub(super) mod rounds;
mod sampling_request_valid;

use crate::analyze::check::Check;

pub(super) static CHECKS: &[&Check] = &[
    &mrtr_supported_methods::CHECK,
    &mrtr_input_required::CHECK,
    &mrtr_declared_capabilities::CHECK,
    &missing_capability_error::CHECK,
    &mrtr_state_integrity::CHECK,
    &mrtr_response_handling::CHECK,
    &elicitation_request_valid::CHECK,
    &sampling_request_valid::CHECK,
];
