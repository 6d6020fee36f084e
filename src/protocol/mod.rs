//! The vocabulary of MCP: revisions, names, codes and message shapes. No I/O.

pub(crate) mod address;
pub(crate) mod answers;
pub(crate) mod calls;
pub(crate) mod header;
pub(crate) mod json;
mod list;
pub(crate) mod message;
pub(crate) mod oauth;
pub(crate) mod schema;
pub(crate) mod shapes;
pub(crate) mod sse;

pub(crate) use calls::Call;
pub(crate) use list::List;

/// The revision that servers are being moved to.
pub(crate) const REVISION: &str = "2026-07-28";
/// The last revision that opens with `initialize`.
pub(crate) const LEGACY_REVISION: &str = "2025-11-25";
/// The identifier of the tasks extension.
pub(crate) const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";
/// Log levels, least severe first.
pub(crate) const LOG_LEVELS: [&str; 8] =
    ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/// Method names.
pub(crate) mod method {
    pub(crate) const DISCOVER: &str = "server/discover";
    pub(crate) const INITIALIZE: &str = "initialize";
    pub(crate) const PING: &str = "ping";
    pub(crate) const CALL_TOOL: &str = "tools/call";
    pub(crate) const GET_PROMPT: &str = "prompts/get";
    pub(crate) const READ_RESOURCE: &str = "resources/read";
    pub(crate) const COMPLETE: &str = "completion/complete";
    pub(crate) const LISTEN: &str = "subscriptions/listen";
    pub(crate) const GET_TASK: &str = "tasks/get";
    pub(crate) const UPDATE_TASK: &str = "tasks/update";
    pub(crate) const CANCEL_TASK: &str = "tasks/cancel";

    pub(crate) const ELICIT: &str = "elicitation/create";
    pub(crate) const SAMPLE: &str = "sampling/createMessage";
    pub(crate) const LIST_ROOTS: &str = "roots/list";

    pub(crate) const INITIALIZED: &str = "notifications/initialized";
    pub(crate) const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
    pub(crate) const CANCELLED: &str = "notifications/cancelled";
    pub(crate) const LOG: &str = "notifications/message";
    pub(crate) const PROGRESS: &str = "notifications/progress";
    pub(crate) const RESOURCE_UPDATED: &str = "notifications/resources/updated";
}

/// Keys of `_meta`.
pub(crate) mod meta {
    pub(crate) const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
    pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
    pub(crate) const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    pub(crate) const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
    pub(crate) const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
    pub(crate) const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
    pub(crate) const PROGRESS_TOKEN: &str = "progressToken";

    /// Whether `key` is an optional dotted prefix with a slash, followed by a name.
    pub(crate) fn is_valid_key(key: &str) -> bool {
        let (prefix, name) = key.split_once('/').map_or((None, key), |(p, n)| (Some(p), n));
        let is_label = |label: &str| label.starts_with(|c: char| c.is_ascii_alphabetic()) && is_word(label, "-");
        prefix.is_none_or(|prefix| prefix.split('.').all(is_label)) && (name.is_empty() || is_word(name, "-_."))
    }

    fn is_word(text: &str, punctuation: &str) -> bool {
        let alphanumeric = |c: char| c.is_ascii_alphanumeric();
        text.starts_with(alphanumeric)
            && text.ends_with(alphanumeric)
            && text.chars().all(|c| alphanumeric(c) || punctuation.contains(c))
    }
}

/// JSON-RPC error codes.
pub(crate) mod code {
    pub(crate) const PARSE_ERROR: i64 = -32700;
    pub(crate) const INVALID_REQUEST: i64 = -32600;
    pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
    pub(crate) const INVALID_PARAMS: i64 = -32602;
    pub(crate) const INTERNAL_ERROR: i64 = -32603;
    pub(crate) const HEADER_MISMATCH: i64 = -32020;
    pub(crate) const MISSING_CAPABILITY: i64 = -32021;
    pub(crate) const UNSUPPORTED_VERSION: i64 = -32022;
    /// Replaced by [`INVALID_PARAMS`].
    pub(crate) const OLD_RESOURCE_NOT_FOUND: i64 = -32002;
    /// Replaced by an `input_required` result.
    pub(crate) const OLD_URL_ELICITATION: i64 = -32042;
}

#[cfg(test)]
mod tests {
    use super::meta::is_valid_key;

    #[test]
    fn meta_keys_follow_the_grammar() {
        for key in ["progressToken", "com.example/a_b.c-d", "a/", "x-1.y/9"] {
            assert!(is_valid_key(key), "{key}");
        }
        for key in ["_private", "a b", "1com/x", "com..example/x", "a/b/c", "/x", "a-/x", "é"] {
            assert!(!is_valid_key(key), "{key}");
        }
    }
}
