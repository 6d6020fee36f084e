//! The two Go SDKs that have rewrites, as `queries/go/` describes them, and the types of a few of their members.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::lang::go::Symbol;
use crate::manifest::go::{GoVersion, ModuleVersion};
use crate::patch::facts::{self, Patterns, Use};

pub(super) static GO_SDK: LazyLock<Sdk> =
    LazyLock::new(|| facts::load(include_str!("../../../queries/go/go-sdk.toml")));
pub(super) static MCP_GO: LazyLock<Sdk> =
    LazyLock::new(|| facts::load(include_str!("../../../queries/go/mcp-go.toml")));
pub(super) static OTHER_LIBRARIES: LazyLock<Libraries> =
    LazyLock::new(|| facts::load(include_str!("../../../queries/go/libraries.toml")));

pub(super) static LEGACY: LazyLock<Patterns> =
    LazyLock::new(|| Patterns::new(include_str!("../../../queries/go/legacy.scm")));

pub(super) fn all() -> [&'static Sdk; 2] {
    [&GO_SDK, &MCP_GO]
}

/// A minor release, as `(major, minor)`.
pub(super) type Release = (u64, u64);

/// `queries/go/README.md` describes each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sdk {
    pub(super) module: String,
    pub(super) first: ModuleVersion,
    pub(super) target: ModuleVersion,
    pub(super) go: GoVersion,
    pub(super) oldest_supported: Release,
    pub(super) roles: Roles,
    #[serde(default)]
    pub(super) named_structs: BTreeMap<String, String>,
    #[serde(rename = "change")]
    pub(super) changes: Vec<Change>,
    #[serde(rename = "use")]
    pub(super) uses: Vec<Use>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Roles {
    /// Makes a server.
    pub(super) server: Vec<String>,
    pub(super) add_tool: Vec<String>,
    /// Adds code that runs around each tool call.
    pub(super) middleware: Vec<String>,
    /// Asks the client, in a way that `compat` has a function of the same name for.
    pub(super) question: Vec<String>,
    /// A client's use of something that 2026-07-28 removed.
    pub(super) old_client_feature: Vec<String>,
    /// Lets a client answer questions.
    pub(super) answering_client: Vec<String>,
    /// Serves Streamable HTTP.
    pub(super) http: Vec<String>,
    pub(super) sse: Vec<String>,
    pub(super) stdio: Vec<String>,
    pub(super) session_id: Vec<String>,
    /// Adds a tool or a resource to one session.
    pub(super) session_content: Vec<String>,
    pub(super) handshake_hook: Vec<String>,
    /// Limits the revisions that the server speaks.
    pub(super) version_list: Vec<String>,
}

/// A small change of name or signature, which applies to code written for a release `before` it.
#[derive(Deserialize)]
pub(super) struct Change {
    pub(super) api: Vec<String>,
    pub(super) before: Release,
    #[serde(flatten)]
    pub(super) form: Form,
    #[cfg(test)]
    pub(super) example: String,
    #[cfg(test)]
    pub(super) result: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Form {
    /// It is now this `package.Name`.
    Moved(String),
    /// The function takes a further argument, and this value keeps its behaviour.
    TakesAlso(String),
    /// The field's type changed, and this function of the package `mcp` converts the old one.
    ConvertedBy(String),
    /// The same, and the new type can be `nil` as the old one could.
    ConvertedUnlessNilBy(String),
    /// The field was a `bool`, and this function of the package `mcp` makes the pointer that it is now.
    PointerBy(String),
    /// The second argument is now passed through this option of the same package.
    SecondBy(String),
    /// The constructor `NewT` gave way to a literal of `T` with these fields.
    Literal(Vec<String>),
}

#[derive(Deserialize)]
pub(super) struct Libraries {
    pub(super) modules: Vec<String>,
    pub(super) serverless: Vec<String>,
}

impl Sdk {
    pub(super) fn is(&self, other: &Self) -> bool {
        self.module == other.module
    }

    /// The rows that apply to code written for `version`. Before the oldest supported release all of it changes anyway.
    pub(super) fn uses_from(&self, version: &ModuleVersion) -> impl Iterator<Item = &Use> {
        let can_move = *version < self.first && !version.before(self.oldest_supported);
        self.uses.iter().filter(move |row| row.before.is_none_or(|release| can_move && version.before(release)))
    }

    pub(super) fn changes_from(&self, version: &ModuleVersion) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|row| version.before(row.before))
    }

    /// The advice for a use that can only be changed together with the upgrade.
    pub(super) fn upgrade_by_hand(&self) -> String {
        let Self { module, target, .. } = self;
        format!(
            "Take this use out for now, or run `go get {module}@{target}` and follow the compiler, then run `patch` again."
        )
    }

    /// The name of one of the SDK's packages within its module, such as `server`.
    pub(super) fn package_of<'a>(&self, import_path: &'a str) -> Option<&'a str> {
        import_path.strip_prefix(&self.module)?.strip_prefix('/')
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
        ("github.com/mark3labs/mcp-go/client", constructor, "") if constructor.starts_with("New") => {
            ("github.com/mark3labs/mcp-go/client", "Client")
        }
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
