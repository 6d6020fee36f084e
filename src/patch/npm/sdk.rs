//! The packages of the TypeScript SDK, and the versions that a migration asks for.

pub(super) const OLD_SDK: &str = "@modelcontextprotocol/sdk";
pub(super) const SERVER: &str = "@modelcontextprotocol/server";
pub(super) const FIRST_MODERN: &str = "2.0.0";
pub(super) const NODE_FLOOR: u64 = 20;

pub(super) const ZOD: &str = "zod";
pub(super) const ZOD_TO_JSON_SCHEMA: &str = "zod-to-json-schema";
/// The oldest zod 3 that `zod-to-json-schema` accepts.
pub(super) const ZOD_3: &str = "3.25.28";
/// The oldest zod whose schemas the new SDK takes as they are.
pub(super) const ZOD_4: &str = "4.2.0";
/// Older releases of the old SDK bring zod 3, and these take either major.
pub(super) const SDK_WITH_ZOD_4: &str = ">=1.23.0";

/// Each is versioned separately. These are the releases that the generated code is tested with.
const NEW_SDK: &[(&str, &str)] = &[
    (SERVER, "2.6.0"),
    ("@modelcontextprotocol/client", "2.6.0"),
    ("@modelcontextprotocol/core", "2.6.0"),
    ("@modelcontextprotocol/node", "2.1.2"),
    ("@modelcontextprotocol/express", "2.0.2"),
    ("@modelcontextprotocol/hono", "2.0.2"),
    ("@modelcontextprotocol/server-legacy", "2.5.0"),
];

/// What the old SDK installs, which a package can import without declaring it.
const BROUGHT_BY_OLD_SDK: &[(&str, &str)] = &[
    ("@hono/node-server", "1.19.9"),
    ("ajv", "8.17.1"),
    ("ajv-formats", "3.0.1"),
    ("body-parser", "2.2.1"),
    ("content-type", "1.0.5"),
    ("cors", "2.8.5"),
    ("cross-spawn", "7.0.5"),
    ("debug", "4.4.0"),
    ("eventsource", "3.0.2"),
    ("eventsource-parser", "3.0.0"),
    ("express", "5.2.1"),
    ("express-rate-limit", "8.2.1"),
    ("hono", "4.11.4"),
    ("jose", "6.1.3"),
    ("json-schema-typed", "8.0.2"),
    ("mime-types", "3.0.0"),
    ("pkce-challenge", "5.0.0"),
    ("raw-body", "3.0.0"),
    (ZOD_TO_JSON_SCHEMA, "3.25.1"),
];

fn look_up(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(package, _)| *package == name).map(|(_, version)| *version)
}

/// The release to ask for, if this is a package of the new SDK.
pub(super) fn new_sdk_version(name: &str) -> Option<&'static str> {
    look_up(NEW_SDK, name)
}

pub(super) fn brought_version(name: &str) -> Option<&'static str> {
    look_up(BROUGHT_BY_OLD_SDK, name)
}

pub(super) fn is_sdk(name: &str) -> bool {
    name == OLD_SDK || new_sdk_version(name).is_some()
}

pub(super) fn brought() -> impl Iterator<Item = &'static str> {
    BROUGHT_BY_OLD_SDK.iter().map(|(name, _)| *name).chain([ZOD])
}
