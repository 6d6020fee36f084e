//! The helpers of the API rewrites. Their sources are real modules, so that the tests can compile them.

use super::Helper;

pub(super) static ZOD3: Helper = Helper { name: "zod3", source: include_str!("helpers/zod3.ts"), uses: &[] };
pub(super) static ZOD4: Helper = Helper { name: "zod4", source: include_str!("helpers/zod4.ts"), uses: &[] };

pub(super) static UNCHECKED_RESULT: Helper =
    Helper { name: "uncheckedResult", source: include_str!("helpers/unchecked-result.ts"), uses: &[] };

pub(super) static FLAT_CONTEXT: Helper =
    Helper { name: "flatContext", source: include_str!("helpers/flat-context.ts"), uses: &[] };
pub(super) static FLAT_CONTEXT_TYPE: Helper = Helper { name: "FlatContext", ..FLAT_CONTEXT };
pub(super) static WITH_FLAT_CONTEXT: Helper =
    Helper { name: "withFlatContext", source: include_str!("helpers/with-flat-context.ts"), uses: &[&FLAT_CONTEXT] };

/// Each of these exports every name in [`SCHEMA_TYPES`].
pub(super) static ZOD3_TYPES: Helper =
    Helper { name: "ToolCallback", source: include_str!("helpers/zod3-types.ts"), uses: &[] };
pub(super) static ZOD4_TYPES: Helper =
    Helper { name: "ToolCallback", source: include_str!("helpers/zod4-types.ts"), uses: &[] };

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

pub(super) static ZOD3_CONFIG: Helper =
    Helper { name: "zod3Config", source: include_str!("helpers/zod3-config.ts"), uses: &[&ZOD3] };
pub(super) static ZOD4_CONFIG: Helper =
    Helper { name: "zod4Config", source: include_str!("helpers/zod4-config.ts"), uses: &[&ZOD4] };
