//! The helpers of the API rewrites. Their sources are real modules, so that the tests can compile them.

use super::Helper;

const fn helper(name: &'static str, source: &'static str, uses: &'static [&'static Helper]) -> Helper {
    Helper { name, source, uses }
}

pub(super) static UNCHECKED_RESULT: Helper =
    helper("uncheckedResult", include_str!("helpers/unchecked-result.ts"), &[]);
pub(super) static KEYED_BY: Helper = helper("keyedBy", include_str!("helpers/keyed-by.ts"), &[]);

pub(super) static EVENT_STORE: Helper = helper("InMemoryEventStore", include_str!("helpers/event-store.ts"), &[]);

pub(super) static FLAT_CONTEXT: Helper = helper("flatContext", include_str!("helpers/flat-context.ts"), &[]);
pub(super) static WITH_FLAT_CONTEXT: Helper =
    helper("withFlatContext", include_str!("helpers/with-flat-context.ts"), &[&FLAT_CONTEXT]);

pub(super) static LOOSE_TOOL: Helper = helper("LooseTool", include_str!("helpers/loose-tool.ts"), &[]);
pub(super) static OPEN_TOOL: Helper = helper("OpenTool", include_str!("helpers/open-tool.ts"), &[&LOOSE_TOOL]);
pub(super) static OPEN_RESULT: Helper = helper("OpenCallToolResult", include_str!("helpers/open-result.ts"), &[]);

/// The helpers for one major version of zod. Those that build on its adapter are written once, for zod 3.
pub(super) struct ZodHelpers {
    pub(super) schema: Helper,
    pub(super) config: Helper,
    /// Exports every name in [`SCHEMA_TYPES`].
    pub(super) types: Helper,
    pub(super) server: Helper,
}

const CONFIG: &str = include_str!("helpers/config.ts");
const TYPES: &str = include_str!("helpers/schema-types.ts");
const SERVER: &str = include_str!("helpers/variadic-server.ts");

pub(super) static ZOD3: ZodHelpers = ZodHelpers {
    schema: helper("zod3", include_str!("helpers/zod3.ts"), &[]),
    config: helper("zod3Config", CONFIG, &[&ZOD3.schema]),
    types: helper("ToolCallback", TYPES, &[&ZOD3.schema]),
    server: helper("VariadicMcpServer", SERVER, &[&ZOD3.schema, &ZOD3.config, &WITH_FLAT_CONTEXT]),
};

pub(super) static ZOD4: ZodHelpers = ZodHelpers {
    schema: helper("zod4", include_str!("helpers/zod4.ts"), &[]),
    config: helper("zod4Config", CONFIG, &[&ZOD4.schema]),
    types: helper("ToolCallback", TYPES, &[&ZOD4.schema]),
    server: helper("VariadicMcpServer", SERVER, &[&ZOD4.schema, &ZOD4.config, &WITH_FLAT_CONTEXT]),
};

/// Types of the old SDK that speak of zod shapes, which the new one does not know.
pub(super) const SCHEMA_TYPES: [&str; 8] = [
    "AnySchema",
    "AnyObjectSchema",
    "ZodRawShapeCompat",
    "SchemaInput",
    "SchemaOutput",
    "ShapeOutput",
    "ToolCallback",
    "PromptCallback",
];

/// The text of a helper, respelled for zod 4 if it builds on that adapter.
pub(super) fn source_of(helper: &Helper) -> String {
    match helper.uses.iter().any(|used| used.name == ZOD4.schema.name) {
        true => helper.source.replace("zod3", "zod4").replace("Zod3", "Zod4").replace("zod/v3", "zod/v4"),
        false => helper.source.to_owned(),
    }
}
