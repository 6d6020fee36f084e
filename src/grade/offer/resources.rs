//! The server's resources and prompts.

/// How long a client may keep a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Freshness {
    Lasting,
    Stale,
    /// Marked as lasting, but reached through a retry, so it must not be cached.
    AfterRetry,
}

pub(crate) struct Resource {
    pub(crate) uri: &'static str,
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) freshness: Freshness,
}

/// Every read gives a different text, so a text shows which read it came from.
pub(crate) const RESOURCES: [Resource; 4] = [
    Resource {
        uri: "grade://notes/lasting?copy=a",
        name: "lasting-a",
        description: "May be cached. Reading it checks the Mcp-Name header.",
        freshness: Freshness::Lasting,
    },
    Resource {
        uri: "grade://notes/lasting?copy=b",
        name: "lasting-b",
        description: "May be cached, but not under the same key as lasting-a.",
        freshness: Freshness::Lasting,
    },
    Resource {
        uri: "grade://notes/stale",
        name: "stale",
        description: "Has a ttlMs of 0, so each read should reach the server.",
        freshness: Freshness::Stale,
    },
    Resource {
        uri: "grade://notes/after-retry",
        name: "after-retry",
        description: "Takes a round trip, so its result must not be cached.",
        freshness: Freshness::AfterRetry,
    },
];

/// Names and descriptions. Unlike a tool's name, a prompt's is free to leave ASCII.
pub(crate) const PROMPTS: [(&str, &str); 2] = [
    ("instructions", "Tells a model how to exercise every check."),
    ("grüße", "Checks that a name outside ASCII goes into Mcp-Name in the base64 form."),
];

pub(crate) const INSTRUCTIONS: &str = "This server grades the client that calls it. Call each tool as its description \
    says, get each prompt and read each resource. Then call `report` to see what is left.";

pub(crate) fn at(uri: &str) -> Option<&'static Resource> {
    RESOURCES.iter().find(|resource| resource.uri == uri)
}
