//! Rules that only source shows. They are the same in every language; each finding's message names the API.

use crate::finding::{Level, Owner, Rule, Severity};

pub(crate) static ALL: &[&Rule] = &[
    &SDK_OUTDATED,
    &SDK_UNKNOWN,
    &SDK_RANGE_OPEN,
    &SDK_API_CHANGED,
    &SDK_PRIVATE_API,
    &LEGACY_ENTRY_POINT,
    &SHARED_SERVER_INSTANCE,
    &CORS_HEADERS_ALLOWED,
    &ALLOW_LIST_OUTDATED,
    &SAFEGUARD_OPENS,
    &SDK_DEFAULT_CHANGED,
    &OWN_CLIENT_CHANGED,
    &FRAMEWORK_HOLDS_SDK,
    &DEPENDENCY_BLOCKS_UPGRADE,
    &RUNTIME_TOO_OLD,
    &SOURCE_UNREADABLE,
    &REWRITE_WITHHELD,
];

const BLOCKS_MIGRATION: Rule =
    Rule { severity: Severity::Breaking, sep: Some(2575), spec: "changelog#major-changes", ..Rule::BASE };

pub(crate) static SDK_OUTDATED: Rule = Rule {
    id: "sdk-outdated",
    title: "The SDK can speak 2026-07-28",
    owner: Owner::Sdk,
    expected: "The package depends on an SDK release that implements 2026-07-28.",
    remediation: "Move to a release that implements 2026-07-28, together with the source changes that it needs.",
    details: "Reported at the declaration. `patch` raises the requirement only when it can also make every change that the new release needs.",
    ..BLOCKS_MIGRATION
};

pub(crate) static SDK_UNKNOWN: Rule = Rule {
    id: "sdk-unknown",
    title: "The server's SDK is one that `patch` knows",
    level: Level::Advice,
    sep: None,
    owner: Owner::Sdk,
    expected: "Each MCP server is built on an SDK or framework whose support for 2026-07-28 is known.",
    remediation: "Check the running server with `mcp-migrate analyze`. If it is ready, skip this rule. If not, upgrade \
        the library or move to an official SDK.",
    details: "The source serves MCP through an unknown library, or a registry listing says that the project is a \
        server. Source cannot show which revisions it speaks, and a check that could not tell does not pass.",
    ..BLOCKS_MIGRATION
};

pub(crate) static SDK_RANGE_OPEN: Rule = Rule {
    id: "sdk-range-open",
    title: "The SDK requirement excludes releases that the source cannot run on",
    expected: "Source written for the old API requires an SDK below the new major version.",
    remediation: "Cap the requirement with `mcp-migrate patch --pin`, or migrate the package.",
    details: "A requirement with no upper bound already resolves to the new major version, so a fresh install of the unchanged server fails to start.",
    ..BLOCKS_MIGRATION
};

pub(crate) static SDK_API_CHANGED: Rule = Rule {
    id: "sdk-api-changed",
    title: "The source uses the new SDK's API",
    expected: "Every SDK name that the source uses exists in the new release, and means the same.",
    remediation: "Change this use as the SDK's migration guide describes, then run `patch` again.",
    details: "The new SDKs moved, renamed and removed parts of their API. `patch` rewrites the uses that it can prove equivalent. Any other use holds the package on its old SDK.",
    ..BLOCKS_MIGRATION
};

pub(crate) static SDK_PRIVATE_API: Rule = Rule {
    id: "sdk-private-api",
    title: "The source stays off the SDK's private parts",
    expected: "The source uses only the SDK's public API.",
    remediation: "Replace the private member with public API, then run `patch` again.",
    details: "Private fields and methods changed without notice, and code that reads one often fails silently.",
    ..BLOCKS_MIGRATION
};

pub(crate) static LEGACY_ENTRY_POINT: Rule = Rule {
    id: "legacy-entry-point",
    title: "The server is started in a way that serves both eras",
    expected: "The entry point answers 2026-07-28 requests as well as `initialize`.",
    remediation: "Start the server through the SDK's entry point for both eras.",
    details: "In TypeScript, and in Go over HTTP, upgrading the SDK changes nothing on the wire until the code that starts the server changes too.",
    ..BLOCKS_MIGRATION
};

pub(crate) static SHARED_SERVER_INSTANCE: Rule = Rule {
    id: "shared-server-instance",
    title: "Each HTTP request gets a server of its own",
    expected: "The HTTP handler builds a new server object for each request, and state lives outside it.",
    remediation: "Move construction and registration into a function that returns a new server, and leave state outside it.",
    details: "One server object holds one connection. Shared between requests it works in a quick test, and mixes up replies under load.",
    ..BLOCKS_MIGRATION
};

pub(crate) static CORS_HEADERS_ALLOWED: Rule = Rule {
    id: "cors-headers-allowed",
    title: "CORS allows the new request headers",
    sep: Some(2243),
    spec: "basic/transports/streamable-http#standard-request-headers",
    expected: "A CORS allow-list includes `MCP-Protocol-Version`, `Mcp-Method` and `Mcp-Name`.",
    remediation: "Add `MCP-Protocol-Version`, `Mcp-Method` and `Mcp-Name` to the allowed request headers.",
    details: "New clients send these headers, so a browser refuses the request when the preflight reply leaves one out.",
    ..Rule::BASE
};

pub(crate) static ALLOW_LIST_OUTDATED: Rule = Rule {
    id: "allow-list-outdated",
    title: "Lists of methods and headers let new clients through",
    expected: "A list that names `initialize` also names `server/discover`, and one that passes on the protocol's headers includes `Mcp-Method` and `Mcp-Name`.",
    remediation: "Add what new clients send to this list, if they should be treated as old ones are.",
    details: "A guard, a proxy or a gateway often lets only listed methods or headers pass. New clients start with `server/discover`, and send two more headers.",
    ..BLOCKS_MIGRATION
};

pub(crate) static SAFEGUARD_OPENS: Rule = Rule {
    id: "safeguard-opens",
    title: "Every check that covers old clients covers new ones",
    expected: "No confirmation or check is skipped because a client sends no `initialize`, or cannot be called back.",
    remediation: "Make the check refuse when it cannot be made, or make it on every request. Then run `patch` again.",
    details: "Code that goes ahead when a client cannot be asked, or that checks only the handshake, would let every new client past. The package is held.",
    ..BLOCKS_MIGRATION
};

pub(crate) static SDK_DEFAULT_CHANGED: Rule = Rule {
    id: "sdk-default-changed",
    title: "The new SDK's defaults suit the server",
    severity: Severity::Warning,
    level: Level::Advice,
    expected: "What the new SDK does unasked changes nothing that clients or the host rely on.",
    remediation: "Check that the new default suits this server, or set the old behaviour explicitly.",
    details: "The new SDKs mark results as cacheable, keep streams open, and check requests more strictly. Nothing fails to compile, so these are easy to miss.",
    ..BLOCKS_MIGRATION
};

pub(crate) static OWN_CLIENT_CHANGED: Rule = Rule {
    id: "own-client-changed",
    title: "The project's own client behaves as it did",
    severity: Severity::Warning,
    level: Level::Advice,
    expected: "A client in the project relies on nothing that the new SDK's client does differently.",
    remediation: "Keep this client on an earlier revision, or change the code that relies on the old behaviour.",
    details: "After the upgrade a client may negotiate 2026-07-28, which has no `ping` and no `initialize` result. Its timeouts and paging can differ too.",
    ..BLOCKS_MIGRATION
};

pub(crate) static FRAMEWORK_HOLDS_SDK: Rule = Rule {
    id: "framework-holds-sdk",
    title: "The framework around the SDK can speak 2026-07-28",
    owner: Owner::Sdk,
    expected: "A framework that brings its own SDK is at a release that implements 2026-07-28.",
    remediation: "Upgrade the framework, or move off it. Do not force a newer SDK underneath it.",
    details: "A framework is written against one major version of the SDK. Forcing another makes it fail, or makes the resolver pick an older framework.",
    ..BLOCKS_MIGRATION
};

pub(crate) static DEPENDENCY_BLOCKS_UPGRADE: Rule = Rule {
    id: "dependency-blocks-upgrade",
    title: "No pin, override or fork keeps the old SDK",
    expected: "Nothing in the project's dependencies conflicts with the new SDK, or replaces it.",
    remediation: "Remove or update this entry, then run `patch` again.",
    details: "A conflicting pin fails the install. An override or a replacement is worse: the install succeeds, with the old SDK under the new source.",
    ..BLOCKS_MIGRATION
};

pub(crate) static RUNTIME_TOO_OLD: Rule = Rule {
    id: "runtime-too-old",
    title: "The language version is one that the new SDK supports",
    severity: Severity::Warning,
    expected: "Manifests, images and CI name a Node, Python or Go version that the new SDK runs on.",
    remediation: "Raise this version.",
    details: "`patch` raises the floor in the package's manifest, and plain pins in its own Dockerfiles, CI and version files. \
        It only names a list of versions, a digest, an unusual image, and a file that other packages share.",
    ..BLOCKS_MIGRATION
};

pub(crate) static SOURCE_UNREADABLE: Rule = Rule {
    id: "source-unreadable",
    title: "Every file that uses the SDK can be read",
    level: Level::Advice,
    sep: None,
    expected: "The file opens and parses within the limits: 2 MB, 500 levels of nesting and 5 seconds.",
    remediation: "Repair the file. If it is generated, list it in an `.ignore` file.",
    details: "Nothing is known about a file that was not read. If it uses the SDK, its package is held. So is a package \
        with a folder that cannot be listed, or with a path that leads out of the project to more code on the SDK.",
    ..BLOCKS_MIGRATION
};

pub(crate) static REWRITE_WITHHELD: Rule = Rule {
    id: "rewrite-withheld",
    title: "All of a package's edits can be made together",
    level: Level::Advice,
    sep: None,
    expected: "Every edit that the package needs is allowed, and leaves its file valid.",
    remediation: "Make this change by hand, and report the case.",
    details: "Half a migration does not build. When one edit falls in an excluded file, belongs to a skipped rule, \
        collides with another or would not parse, the package is held and none is made.",
    ..BLOCKS_MIGRATION
};
