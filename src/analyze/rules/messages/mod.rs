//! The form of messages, error codes, and the methods that the revision removed.
//!
//! What may upset a server comes last.

mod error_code_legacy_range;
mod error_code_reserved_range;
mod initialize_method_removed;
mod jsonrpc_response_shape;
mod logging_setlevel_replaced;
mod malformed_request_error;
mod meta_key_format;
mod no_server_requests;
mod notification_not_answered;
mod ping_removed;
mod resources_subscribe_removed;
mod result_type_required;
mod tasks_core_to_extension;
mod tasks_extension_gated;
mod tasks_lifecycle;
mod trace_context_meta;
mod unknown_method_not_found;
mod wire_schema_valid;

use crate::analyze::check::Check;

pub(super) static CHECKS: &[&Check] = &[
    &result_type_required::CHECK,
    &jsonrpc_response_shape::CHECK,
    &wire_schema_valid::CHECK,
    &meta_key_format::CHECK,
    &trace_context_meta::CHECK,
    &unknown_method_not_found::CHECK,
    &error_code_reserved_range::CHECK,
    &error_code_legacy_range::CHECK,
    &no_server_requests::CHECK,
    &ping_removed::CHECK,
    &logging_setlevel_replaced::CHECK,
    &resources_subscribe_removed::CHECK,
    &tasks_core_to_extension::CHECK,
    &tasks_extension_gated::CHECK,
    &tasks_lifecycle::CHECK,
    &notification_not_answered::CHECK,
    &malformed_request_error::CHECK,
    &initialize_method_removed::CHECK,
];
