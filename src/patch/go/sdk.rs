//! The two Go SDKs that have rewrites, and what is known about their types.

use crate::lang::go::Symbol;
use crate::manifest::go::{GoVersion, ModuleVersion};

/// A minor release, as `(major, minor)`.
pub(super) type Release = (u64, u64);

#[derive(PartialEq, Eq)]
pub(super) struct Sdk {
    pub(super) module: &'static str,
    /// The first stable release that speaks 2026-07-28.
    pub(super) needs: ModuleVersion,
    /// The release that an older requirement moves to.
    pub(super) target: ModuleVersion,
    /// The `go` line of `target`, which a module that requires it must reach.
    pub(super) go: GoVersion,
    /// Code for an earlier release needs a port by hand.
    pub(super) oldest_supported: Release,
}

pub(super) static GO_SDK: Sdk = Sdk {
    module: "github.com/modelcontextprotocol/go-sdk",
    needs: ModuleVersion::new(1, 7, 0),
    // v1.9 changes answers to old clients: it refuses prompts that lack an argument, and renumbers handlers' errors.
    target: ModuleVersion::new(1, 8, 0),
    go: GoVersion::release(25, 0),
    oldest_supported: (0, 3),
};

pub(super) static MCP_GO: Sdk = Sdk {
    module: "github.com/mark3labs/mcp-go",
    needs: ModuleVersion::new(1, 0, 0),
    target: ModuleVersion::new(1, 10, 0),
    go: GoVersion::release(25, 5),
    oldest_supported: (0, 8),
};

pub(super) static ALL: [&Sdk; 2] = [&GO_SDK, &MCP_GO];

/// Libraries that implement the protocol themselves. There are no rewrites for them.
pub(super) const OTHER_LIBRARIES: &[&str] =
    &["github.com/metoro-io/mcp-golang", "github.com/ThinkInAIXYZ/go-mcp", "trpc.group/trpc-go/trpc-mcp-go"];

impl Sdk {
    /// The name of one of the SDK's packages within its module, such as `server`.
    pub(super) fn package_of<'a>(&self, import_path: &'a str) -> Option<&'a str> {
        import_path.strip_prefix(self.module)?.strip_prefix('/')
    }

    pub(super) fn import_path(&self, package: &str) -> String {
        format!("{}/{package}", self.module)
    }
}

const GO_SDK_MCP: &str = "github.com/modelcontextprotocol/go-sdk/mcp";
const MCP_GO_MCP: &str = "github.com/mark3labs/mcp-go/mcp";
const MCP_GO_SERVER: &str = "github.com/mark3labs/mcp-go/server";

/// The few results and members whose type decides a rewrite or a finding.
pub(super) fn signature(of: Symbol<'_>, member: &str) -> Option<Symbol<'static>> {
    let (package, name) = match (of.package, of.name, member) {
        (GO_SDK_MCP, request, "Session") if is_client_request(request) => (GO_SDK_MCP, "ClientSession"),
        (GO_SDK_MCP, "Request", "GetSession") | (GO_SDK_MCP, "Server", "Connect" | "Sessions") => {
            (GO_SDK_MCP, "ServerSession")
        }
        (GO_SDK_MCP, request, "Session") if request.ends_with("Request") => (GO_SDK_MCP, "ServerSession"),
        (GO_SDK_MCP, "NewServer", "") => (GO_SDK_MCP, "Server"),
        (GO_SDK_MCP, "NewClient", "") => (GO_SDK_MCP, "Client"),
        (GO_SDK_MCP, "Client", "Connect") => (GO_SDK_MCP, "ClientSession"),
        (MCP_GO_MCP, "CallToolRequest", "Params") => (MCP_GO_MCP, "CallToolParams"),
        (MCP_GO_MCP, "CompleteRequest", "Params") => (MCP_GO_MCP, "CompleteParams"),
        (MCP_GO_MCP, "NewTool" | "NewToolWithRawSchema", "") => (MCP_GO_MCP, "Tool"),
        (MCP_GO_MCP, "Tool", "Annotations") => (MCP_GO_MCP, "ToolAnnotation"),
        (MCP_GO_MCP, _, "Annotations") => (MCP_GO_MCP, "Annotations"),
        (MCP_GO_MCP, "NewResource", "") => (MCP_GO_MCP, "Resource"),
        (MCP_GO_MCP, function, "") if function.starts_with("NewToolResult") => (MCP_GO_MCP, "CallToolResult"),
        (MCP_GO_SERVER, "ServerTool", "Tool") => (MCP_GO_MCP, "Tool"),
        (MCP_GO_SERVER, "NewMCPServer" | "ServerFromContext", "") => (MCP_GO_SERVER, "MCPServer"),
        (MCP_GO_SERVER, "ClientSessionFromContext", "") => (MCP_GO_SERVER, "ClientSession"),
        ("github.com/mark3labs/mcp-go/mcptest", "NewServer" | "NewUnstartedServer", "") => {
            ("github.com/mark3labs/mcp-go/mcptest", "Server")
        }
        _ => return None,
    };
    Some(Symbol { package, name })
}

/// A request that a client receives.
fn is_client_request(name: &str) -> bool {
    let starts = ["Client", "CreateMessage", "Elicit", "ListRoots", "LoggingMessage", "ProgressNotificationClient"];
    starts.iter().any(|start| name.starts_with(start))
}
