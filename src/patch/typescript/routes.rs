//! Where each export of the old SDK lives now, and under what name.

use super::sdk::{CLIENT, CORE, EXPRESS, NODE, SERVER};
use crate::workspace::paths::is_within;

/// What a module, or one of its exports, has become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    At(&'static str),
    /// Exported by the server package and the client package alike.
    Shared,
    /// Removed. The text says what to do instead.
    Gone(&'static str),
}

pub(super) const TASKS: &str =
    "The experimental tasks API was removed; tasks are now an extension with another design.";
const INTERNAL: &str = "It was an internal utility, and has no counterpart. Write the few lines that you need.";
const ZOD_UTILITY: &str = "Use zod's own methods, or `zod-to-json-schema`, instead.";

/// The first entry that is the module, or a folder above it, applies.
const MODULES: &[(&str, Home)] = &[
    ("server/mcp", Home::At(SERVER)),
    ("server/completable", Home::At(SERVER)),
    ("server/webStandardStreamableHttp", Home::At(SERVER)),
    ("server/stdio", Home::At("@modelcontextprotocol/server/stdio")),
    ("server/streamableHttp", Home::At(NODE)),
    ("server/sse", Home::At("@modelcontextprotocol/server-legacy/sse")),
    ("server/express", Home::At(EXPRESS)),
    ("server/middleware/hostHeaderValidation", Home::At(EXPRESS)),
    ("server/auth/types", Home::Shared),
    // The frozen copy, because the new middleware answers 500 to the errors that existing verifiers throw.
    ("server/auth", Home::At("@modelcontextprotocol/server-legacy/auth")),
    ("server/zod-compat", Home::Gone(ZOD_UTILITY)),
    ("server/zod-json-schema-compat", Home::Gone(ZOD_UTILITY)),
    ("client/stdio", Home::At("@modelcontextprotocol/client/stdio")),
    (
        "client/websocket",
        Home::Gone("WebSocket is not an MCP transport. Use Streamable HTTP, or a `Transport` of your own."),
    ),
    ("client", Home::At(CLIENT)),
    ("types", Home::Shared),
    ("inMemory", Home::Shared),
    ("shared/auth", Home::Shared),
    ("shared/auth-utils", Home::Shared),
    ("shared/metadataUtils", Home::Shared),
    ("shared/protocol", Home::Shared),
    ("shared/stdio", Home::Shared),
    ("shared/transport", Home::Shared),
    ("shared/uriTemplate", Home::Shared),
    ("shared/responseMessage", Home::Gone(TASKS)),
    ("experimental", Home::Gone(TASKS)),
    ("examples", Home::Gone("It was part of an example. Copy what you need into the project.")),
    ("validation/ajv", Home::At("@modelcontextprotocol/server/validators/ajv")),
    ("validation/ajv-provider", Home::At("@modelcontextprotocol/server/validators/ajv")),
    ("validation/cfworker", Home::At("@modelcontextprotocol/server/validators/cf-worker")),
    ("validation/cfworker-provider", Home::At("@modelcontextprotocol/server/validators/cf-worker")),
    ("validation", Home::Shared),
];

/// Exports that did not follow their module.
const EXCEPTIONS: &[(&[&str], Home)] = &[
    (&["EventStore", "EventId", "StreamId", "RequestHandlerExtra", "ResourceTemplate"], Home::At(SERVER)),
    (
        &["TaskRequestOptions", "RequestTaskStore", "ClientTasksCapabilitySchema", "ServerTasksCapabilitySchema"],
        Home::Gone(TASKS),
    ),
    (
        &["IsomorphicHeaders", "RequestInfo"],
        Home::Gone("Use the standard `Headers` and `Request`, and read headers with `get()`."),
    ),
    (
        &[
            "getCompleter",
            "unwrapCompletable",
            "COMPLETABLE_SYMBOL",
            "CompletableMeta",
            "CompletableDef",
            "Completable",
        ],
        Home::Gone(INTERNAL),
    ),
    (
        &["McpZodTypeKind", "SafeUrlSchema", "OptionalSafeUrlSchema", "ListChangedOptionsBaseSchema"],
        Home::Gone(INTERNAL),
    ),
    (
        &["normalizeHeaders", "isWithinOrigin", "followWithinOrigin", "fetchLeavingRedirects", "fetchWithinOrigin"],
        Home::Gone(INTERNAL),
    ),
    (&["unfollowedRedirect"], Home::Gone(INTERNAL)),
];

/// Module, old name, new name.
const RENAMES: &[(&str, &str, &str)] = &[
    ("types", "McpError", "ProtocolError"),
    ("types", "ErrorCode", "ProtocolErrorCode"),
    ("types", "JSONRPCError", "JSONRPCErrorResponse"),
    ("types", "JSONRPCErrorSchema", "JSONRPCErrorResponseSchema"),
    ("types", "isJSONRPCError", "isJSONRPCErrorResponse"),
    ("types", "isJSONRPCResponse", "isJSONRPCResultResponse"),
    ("types", "ResourceReference", "ResourceTemplateReference"),
    ("types", "ResourceReferenceSchema", "ResourceTemplateReferenceSchema"),
    ("types", "ResourceTemplate", "ResourceTemplateType"),
    ("shared/protocol", "RequestHandlerExtra", "ServerContext"),
    ("server/streamableHttp", "StreamableHTTPServerTransport", "NodeStreamableHTTPServerTransport"),
    ("client/streamableHttp", "StreamableHTTPError", "SdkHttpError"),
];

/// Until 1.25 these two left out error responses.
const EARLY_RENAMES: &[(&str, &str, &str)] = &[
    ("types", "JSONRPCResponse", "JSONRPCResultResponse"),
    ("types", "JSONRPCResponseSchema", "JSONRPCResultResponseSchema"),
];

pub(super) fn module_home(module: &str) -> Home {
    match MODULES.iter().find(|(folder, _)| is_within(module, folder)) {
        Some((_, home)) => *home,
        None if module == "server" => Home::At(SERVER),
        None if module.is_empty() => Home::Gone("The old SDK had no root module either. Correct or remove the import."),
        None => Home::Gone(INTERNAL),
    }
}

/// Whether this new module holds the exports of several old ones.
pub(super) fn is_merged(home: &str) -> bool {
    MODULES.iter().filter(|(_, other)| matches!(other, Home::At(it) if *it == home)).count() > 1
        || home == CLIENT
        || home.ends_with("/auth")
}

pub(super) fn export_home(module: &str, name: &str) -> Home {
    match EXCEPTIONS.iter().find(|(names, _)| names.contains(&name)) {
        Some((_, home)) => *home,
        None if matches!(module, "types" | "shared/auth") && name.ends_with("Schema") && !is_schema_type(name) => {
            Home::At(CORE)
        }
        None => module_home(module),
    }
}

/// The protocol's types for elicitation fields end in `Schema` too; their validators end in `SchemaSchema`.
fn is_schema_type(name: &str) -> bool {
    matches!(name, "BooleanSchema" | "StringSchema" | "NumberSchema") || name.ends_with("EnumSchema")
}

/// The new name of an export, for a project on `release` of the old SDK.
pub(super) fn export_name<'n>(module: &str, name: &'n str, release: Option<&semver::Version>) -> &'n str {
    let is_early = release.is_some_and(|release| (release.major, release.minor) < (1, 25));
    let renames = RENAMES.iter().chain(EARLY_RENAMES.iter().filter(|_| is_early));
    renames.into_iter().find(|(from, old, _)| (*from, *old) == (module, name)).map_or(name, |(_, _, new)| new)
}

/// The renamed exports of a module: old name, new name.
pub(super) fn renames_in(module: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    RENAMES.iter().filter(move |(from, ..)| *from == module).map(|(_, old, new)| (*old, *new))
}

/// Whether a renamed export is only a type, which `isolatedModules` wants said in a re-export.
pub(super) fn is_renamed_type(name: &str) -> bool {
    matches!(name, "JSONRPCError" | "ResourceReference" | "ResourceTemplate" | "RequestHandlerExtra")
}

/// The method behind each schema that served as a handler's key, without the `Schema` at its end.
const METHODS: &[(&str, &str)] = &[
    ("CallToolRequest", "tools/call"),
    ("CompleteRequest", "completion/complete"),
    ("CreateMessageRequest", "sampling/createMessage"),
    ("ElicitRequest", "elicitation/create"),
    ("GetPromptRequest", "prompts/get"),
    ("InitializeRequest", "initialize"),
    ("ListPromptsRequest", "prompts/list"),
    ("ListResourcesRequest", "resources/list"),
    ("ListResourceTemplatesRequest", "resources/templates/list"),
    ("ListRootsRequest", "roots/list"),
    ("ListToolsRequest", "tools/list"),
    ("PingRequest", "ping"),
    ("ReadResourceRequest", "resources/read"),
    ("SetLevelRequest", "logging/setLevel"),
    ("SubscribeRequest", "resources/subscribe"),
    ("UnsubscribeRequest", "resources/unsubscribe"),
    ("CancelledNotification", "notifications/cancelled"),
    ("ElicitationCompleteNotification", "notifications/elicitation/complete"),
    ("InitializedNotification", "notifications/initialized"),
    ("LoggingMessageNotification", "notifications/message"),
    ("ProgressNotification", "notifications/progress"),
    ("PromptListChangedNotification", "notifications/prompts/list_changed"),
    ("ResourceListChangedNotification", "notifications/resources/list_changed"),
    ("ResourceUpdatedNotification", "notifications/resources/updated"),
    ("RootsListChangedNotification", "notifications/roots/list_changed"),
    ("ToolListChangedNotification", "notifications/tools/list_changed"),
];

pub(super) fn method_of(schema: &str) -> Option<&'static str> {
    let name = schema.strip_suffix("Schema")?;
    METHODS.iter().find(|(message, _)| *message == name).map(|(_, method)| *method)
}

pub(super) fn is_spec_method(method: &str) -> bool {
    METHODS.iter().any(|(_, known)| *known == method)
}
