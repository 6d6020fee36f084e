//! Uses of an SDK that stop compiling on the way up, and have no rewrite. Each holds its module.
//!
//! The rows come from comparing the exported declarations of the SDKs' releases.

use crate::lang::go::{Code, Type};
use crate::patch::go::changes::Changes;
use crate::patch::go::sdk::{GO_SDK, MCP_GO, Release, Sdk};
use crate::patch::go::usage::{Usage, short_name};

/// Which uses break.
#[derive(Clone, Copy)]
enum When {
    Used,
    Read,
    Written,
    Keyed,
    InConstant,
}

use When::{InConstant, Keyed, Read, Used, Written};

/// The release that made a change, the APIs that it touched, and the change.
type Break = (Release, &'static [&'static str], When, &'static str);

const GO_SDK_BREAKS: &[Break] = &[
    ((0, 4), &["mcp.ToolFor"], Used, "is gone"),
    ((0, 4), &["auth.RequireBearerToken", "auth.TokenVerifier"], Used, "passes the HTTP request to the verifier"),
    (
        (0, 5),
        &[
            "mcp.NewSSEClientTransport",
            "mcp.NewSSEServerTransport",
            "mcp.NewStreamableClientTransport",
            "mcp.NewStreamableServerTransport",
        ],
        Used,
        "is replaced by a struct literal",
    ),
    ((0, 6), &["mcp.StreamID"], Used, "is gone"),
    ((0, 6), &["mcp.StreamableHTTPOptions.GetSessionID"], Used, "belongs to `ServerOptions`"),
    ((0, 8), &["mcp.CodeUnsupportedMethod"], Used, "is gone"),
    ((0, 8), &["mcp.*.InputSchema", "mcp.*.OutputSchema", "mcp.*.RequestedSchema"], Read, "is `any`"),
    ((1, 4), &["oauthex.GetAuthServerMeta"], Used, "takes the metadata URL as well"),
    ((1, 4), &["oauthex.ResourceMetadataURL", "auth.OAuthHandler"], Used, "is gone in this form"),
    (
        (1, 5),
        &[
            "auth.NewHTTPTransport",
            "auth.HTTPTransport",
            "auth.ClientSecretAuthConfig",
            "auth.PreregisteredClientConfig",
            "oauthex.GetProtectedResourceMetadataFromHeader",
            "oauthex.GetProtectedResourceMetadataFromID",
        ],
        Used,
        "is gone",
    ),
    ((1, 7), &["mcp.CodeResourceNotFound"], InConstant, "is a variable"),
];

const MCP_GO_BREAKS: &[Break] = &[
    ((0, 9), &["mcp.CallToolResult.Content"], Written, "is a `[]mcp.Content`"),
    (
        (0, 11),
        &["mcp.ResourceContents", "mcp.ReadResourceRequest"],
        Used,
        "belongs to handlers that return `[]mcp.ResourceContents`",
    ),
    ((0, 14), &["server.*.SendNotificationToClient"], Used, "takes a context"),
    ((0, 14), &["server.NotificationContext", "server.ServerNotification"], Used, "is gone"),
    ((0, 14), &["mcp.ResourceTemplate.URITemplate"], Used, "is a `*mcp.URITemplate`"),
    ((0, 18), &["server.Hooks", "server.*.RegisterSession"], Used, "passes a context"),
    ((0, 19), &["client.WithSSEReadTimeout"], Used, "is gone"),
    ((0, 21), &["client.*.GetEndpoint", "client.*.Stderr"], Used, "is a function of the package `client`"),
    ((0, 23), &["client.GetStderr"], Used, "has two results"),
    ((0, 23), &["server.*.UnregisterSession"], Used, "takes a context"),
    ((0, 23), &["server.UnparseableMessageError"], Used, "is `UnparsableMessageError`"),
    ((0, 25), &["server.*.CompleteSseEndpoint", "server.*.CompleteMessageEndpoint"], Used, "also returns an error"),
    ((0, 25), &["server.*.GetMessageEndpointForClient"], Used, "takes the request"),
    (
        (0, 28),
        &["mcp.RequestId", "client/transport.JSONRPCRequest.ID", "client/transport.JSONRPCResponse.ID"],
        Used,
        "is a struct",
    ),
    ((0, 32), &["mcptest.Server.Start"], Used, "takes a context"),
    ((0, 32), &["client/transport.WithOAuth"], Used, "is `WithHTTPOAuth` for Streamable HTTP"),
    (
        (0, 40),
        &["client.TokenStore", "client/transport.TokenStore", "client.*.TokenStore"],
        Used,
        "passes a context to its methods",
    ),
    ((0, 42), &["mcp.TextResourceContents.Meta", "mcp.BlobResourceContents.Meta"], Used, "is a map"),
    ((0, 43), &["server.NewInProcessSessionWithHandlers"], Used, "takes a roots handler"),
    ((0, 44), &["mcp.Annotations.Priority"], Used, "is a pointer"),
    ((0, 53), &["server.MCPServer.ListPrompts", "server.MCPServer.ListResources"], Used, "returns pointers"),
    ((0, 55), &["util.DefaultLogger"], Used, "is replaced by `slog.Default`"),
    ((1, 0), &["mcp.PaginatedResult.Result", "mcp.ReadResourceResult.Result"], Keyed, "is inside `CacheableResult`"),
];

pub(super) fn check<'p>(usage: &Usage<'p>, changes: &mut Changes<'p>) {
    let tables: [(&Sdk, &[Break]); 2] = [(&GO_SDK, GO_SDK_BREAKS), (&MCP_GO, MCP_GO_BREAKS)];
    if usage.from.before(usage.sdk.oldest_supported) || usage.from >= usage.sdk.needs {
        return;
    }
    for (sdk, breaks) in tables {
        for &((major, minor), apis, when, change) in breaks.iter().filter(|row| usage.predates(sdk, row.0)) {
            for api in apis {
                let mut sites = usage.uses(api);
                sites.retain(|site| when.applies(*site) && !changes.rewrites(*site));
                for site in sites {
                    changes.needs_new_sdk(
                        site,
                        format!("`{}` {change} since v{major}.{minor}.0.", short_name(api)),
                        sdk,
                    );
                }
            }
        }
    }
    for literal in usage.mentions.types().filter_map(|written| unkeyed_literal(usage, written)) {
        let message = "This literal lists its fields by position, and the SDK's structs have gained fields.".to_owned();
        changes.cannot_rewrite(literal, message, "Name the fields in this literal");
    }
}

impl When {
    fn applies(self, site: Code<'_>) -> bool {
        match self {
            Used => true,
            Read => !site.is_stored() && site.parent().is_some_and(|parent| parent.kind() != "binary_expression"),
            Written => site.is_stored(),
            Keyed => site.kind() == "keyed_element",
            InConstant => site.ancestors().any(|code| code.kind() == "const_spec"),
        }
    }
}

fn unkeyed_literal<'p>(usage: &Usage<'p>, written: Code<'p>) -> Option<Code<'p>> {
    // Most types stand in signatures, and this spares them the search for their parent.
    written.source.text[written.range().end..].starts_with('{').then_some(())?;
    let literal = written.parent().filter(|it| it.elements().first().is_some_and(|it| it.kind() != "keyed_element"))?;
    let Type::Foreign(symbol) = written.as_type()? else { return None };
    usage.sdk.package_of(symbol.package).map(|_| literal)
}
