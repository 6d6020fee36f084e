//! The helpers of the API rewrites.

use super::{Helper, helper};

pub(crate) static UNCHECKED_RESULT: Helper = helper("uncheckedResult", include_str!("api/unchecked-result.ts"), &[]);
/// The adapter for a plain shape, which is all that most packages need.
pub(crate) static ZOD3_SHAPE: Helper = helper("zod3", include_str!("api/zod3-shape.ts"), &[]);
/// The SDK converts the shapes of zod 4.2 by itself, so that only their types need help.
pub(crate) static ZOD4_CAST: Helper = helper("zod4", include_str!("api/zod4-cast.ts"), &[&ZOD4_TYPE]);
pub(crate) static ZOD4_CONFIG_CAST: Helper =
    helper("zod4Config", include_str!("api/zod4-config-cast.ts"), &[&ZOD4_TYPE]);
static ZOD3_TYPE: Helper = helper("Zod3", include_str!("api/zod3-types.ts"), &[]);
static ZOD4_TYPE: Helper = helper("Zod4", include_str!("api/zod4-types.ts"), &[]);
pub(crate) static KEYED_BY: Helper = helper("keyedBy", include_str!("api/keyed-by.ts"), &[]);

pub(crate) static AT_PATH: Helper = helper("atPath", include_str!("api/at-path.ts"), &[]);
pub(crate) static EVENT_STORE: Helper = helper("InMemoryEventStore", include_str!("api/event-store.ts"), &[]);
pub(crate) static WEB_SOCKET: Helper = helper("WebSocketClientTransport", include_str!("api/web-socket.ts"), &[]);

pub(crate) static FLAT_CONTEXT: Helper = helper("flatContext", include_str!("api/flat-context.ts"), &[]);
pub(crate) static FLAT_CONTEXT_TYPE: Helper = helper("FlatContext", include_str!("api/flat-context.ts"), &[]);
pub(crate) static WITH_FLAT_CONTEXT: Helper =
    helper("withFlatContext", include_str!("api/with-flat-context.ts"), &[&FLAT_CONTEXT]);

pub(crate) static LOOSE_TOOL: Helper = helper("LooseTool", include_str!("api/loose-tool.ts"), &[]);
static OPEN: Helper = helper("Open", include_str!("api/open.ts"), &[]);

/// `OpenName`, which stands for the old SDK's type `Name`. The new SDK's name follows if it differs.
macro_rules! open {
    ($old:literal) => {
        open!($old, $old)
    };
    ($old:literal, $new:literal) => {
        helper(
            concat!("Open", $old),
            concat!(
                "import type { ",
                $new,
                " } from \"@modelcontextprotocol/server\";\n",
                "import type { Open } from \"./open.js\";\n\n",
                "export type Open",
                $old,
                " = Open<",
                $new,
                ">;\n"
            ),
            &[&OPEN],
        )
    };
}

static OPEN_TYPES: [Helper; 27] = [
    helper("OpenTool", include_str!("api/open-tool.ts"), &[&OPEN, &LOOSE_TOOL]),
    open!("ResourceTemplate", "ResourceTemplateType"),
    open!("AudioContent"),
    open!("BlobResourceContents"),
    open!("CallToolResult"),
    open!("ClientCapabilities"),
    open!("ContentBlock"),
    open!("EmbeddedResource"),
    open!("GetPromptResult"),
    open!("ImageContent"),
    open!("Implementation"),
    open!("ListPromptsResult"),
    open!("ListResourceTemplatesResult"),
    open!("ListResourcesResult"),
    open!("ListToolsResult"),
    open!("Prompt"),
    open!("PromptArgument"),
    open!("PromptMessage"),
    open!("ReadResourceResult"),
    open!("Resource"),
    open!("ResourceContents"),
    open!("ResourceLink"),
    open!("ResourceMetadata"),
    open!("ServerCapabilities"),
    open!("TextContent"),
    open!("TextResourceContents"),
    open!("ToolAnnotations"),
];

/// The stand-in for a type of the old SDK that allows further fields.
pub(crate) fn opened(name: &str) -> Option<&'static Helper> {
    OPEN_TYPES.iter().find(|helper| helper.name.strip_prefix("Open") == Some(name))
}

/// The helpers for one major version of zod, or for both. Those that build on its adapter are written once, for zod 3.
pub(crate) struct ZodHelpers {
    pub(crate) schema: Helper,
    pub(crate) config: Helper,
    pub(crate) server: Helper,
}

const CONFIG: &str = include_str!("api/config.ts");
const TYPES: &str = include_str!("api/schema-types.ts");
const SERVER: &str = include_str!("api/variadic-server.ts");

pub(crate) static ZOD3: ZodHelpers = ZodHelpers {
    schema: helper("zod3", include_str!("api/zod3.ts"), &[&ZOD3_TYPE]),
    config: helper("zod3Config", CONFIG, &[&ZOD3.schema]),
    server: helper("VariadicMcpServer", SERVER, &[&ZOD3.schema, &ZOD3.config, &WITH_FLAT_CONTEXT]),
};

pub(crate) static ZOD4: ZodHelpers = ZodHelpers {
    schema: helper("zod4", include_str!("api/zod4.ts"), &[&ZOD4_TYPE]),
    config: helper("zod4Config", CONFIG, &[&ZOD4.schema]),
    server: helper("VariadicMcpServer", SERVER, &[&ZOD4.schema, &ZOD4.config, &WITH_FLAT_CONTEXT]),
};

pub(crate) static ANY_ZOD: ZodHelpers = ZodHelpers {
    schema: helper("anyZod", include_str!("api/any-zod.ts"), &[]),
    config: helper("anyZodConfig", CONFIG, &[&ANY_ZOD.schema]),
    server: helper("VariadicMcpServer", SERVER, &[&ANY_ZOD.schema, &ANY_ZOD.config, &WITH_FLAT_CONTEXT]),
};

/// Each exports every name in [`SCHEMA_TYPES`].
pub(crate) static ZOD3_TYPES: Helper = helper("ToolCallback", TYPES, &[&ZOD3_TYPE]);
pub(crate) static ZOD4_TYPES: Helper = helper("ToolCallback", TYPES, &[&ZOD4_TYPE]);

/// Types of the old SDK that speak of zod shapes, which the new one does not know.
pub(crate) const SCHEMA_TYPES: [&str; 8] = [
    "AnySchema",
    "AnyObjectSchema",
    "ZodRawShapeCompat",
    "SchemaInput",
    "SchemaOutput",
    "ShapeOutput",
    "ToolCallback",
    "PromptCallback",
];

/// The text of a helper, respelled if it builds on another adapter than that of zod 3.
pub(crate) fn source_of(helper: &Helper) -> String {
    let builds_on = |adapter: &Helper| helper.uses.iter().any(|used| used.name == adapter.name);
    let respelled = |name: &str, kind: &str| helper.source.replace("zod3", name).replace("Zod3", kind);
    match helper {
        _ if builds_on(&ZOD4.schema) || builds_on(&ZOD4_TYPE) => respelled("zod4", "Zod4").replace("zod/v3", "zod/v4"),
        _ if builds_on(&ANY_ZOD.schema) => respelled("anyZod", "AnyZod"),
        _ => helper.source.to_owned(),
    }
}
