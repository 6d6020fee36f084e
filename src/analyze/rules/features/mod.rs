//! Lists, caching, tools, resources and prompts.

mod cache_scope_consistent;
mod cacheable_results_required;
mod invalid_cursor_error;
mod json_schema_tools;
mod prompt_error_codes;
mod resource_not_found_code;
mod resource_not_found_not_empty;
mod resource_uris_valid;
mod schema_refs_local;
mod structured_content_valid;
mod tool_input_validated;
mod tool_names;
mod tools_order_deterministic;
mod unknown_tool_error;
mod x_mcp_header;
mod x_mcp_header_sensitive;

use crate::analyze::check::Check;

pub(super) static CHECKS: &[&Check] = &[
    &cacheable_results_required::CHECK,
    &cache_scope_consistent::CHECK,
    &invalid_cursor_error::CHECK,
    &tools_order_deterministic::CHECK,
    &tool_names::CHECK,
    &json_schema_tools::CHECK,
    &schema_refs_local::CHECK,
    &x_mcp_header::CHECK,
    &x_mcp_header_sensitive::CHECK,
    &unknown_tool_error::CHECK,
    &tool_input_validated::CHECK,
    &structured_content_valid::CHECK,
    &resource_not_found_code::CHECK,
    &resource_not_found_not_empty::CHECK,
    &resource_uris_valid::CHECK,
    &prompt_error_codes::CHECK,
];
