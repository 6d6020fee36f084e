//! Streamable HTTP and stdio.

mod cancellation_honoured;
mod http_concurrent_requests;
mod http_get_delete_405;
mod http_headers_accepted;
mod http_name_header;
mod http_name_header_base64;
mod http_origin_validated;
mod http_param_headers;
mod http_response_content_type;
mod http_standard_headers;
mod http_version_header_match;
mod http_version_header_required;
mod session_id_removed;
mod sse_resumability_removed;
mod sse_stream_hygiene;
mod stdio_exits_on_eof;
mod stdio_stdout_clean;

pub(super) use http_get_delete_405::GET;

use crate::analyze::check::Check;

pub(super) static CHECKS: &[&Check] = &[
    &http_headers_accepted::CHECK,
    &http_version_header_required::CHECK,
    &http_version_header_match::CHECK,
    &http_standard_headers::CHECK,
    &http_name_header::CHECK,
    &http_name_header_base64::CHECK,
    &http_param_headers::CHECK,
    &session_id_removed::CHECK,
    &http_get_delete_405::CHECK,
    &sse_resumability_removed::CHECK,
    &http_origin_validated::CHECK,
    &http_response_content_type::CHECK,
    &http_concurrent_requests::CHECK,
    &sse_stream_hygiene::CHECK,
    &stdio_stdout_clean::CHECK,
    &stdio_exits_on_eof::CHECK,
    &cancellation_honoured::CHECK,
];
