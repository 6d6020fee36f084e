//! The revision's changes, in the order to make them.

use crate::finding::{Level, Rule};

/// Hours for the first manual site of a step, and for each further one. `docs/planning.md` gives the basis.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub(super) first: f64,
    pub(super) further: f64,
}

/// A literal, a list entry or a setting.
const EDIT: Effort = Effort { first: 0.5, further: 0.25 };
/// A function rewritten against another API, and its test.
const REWRITE: Effort = Effort { first: 2.0, further: 0.5 };
/// A change in how a tool and its callers work.
const REDESIGN: Effort = Effort { first: 4.0, further: 2.0 };

pub(crate) struct Step {
    pub(crate) id: &'static str,
    pub(crate) title: &'static str,
    /// The entries of the revision's changelog.
    pub(crate) changelog: &'static str,
    pub(crate) action: &'static str,
    /// The ids whose findings belong here. A final `*` stands for any ending.
    pub(super) rules: &'static [&'static str],
    /// A live server has made the step when each of these passes or does not apply.
    pub(super) shown_by: &'static [&'static str],
    /// Whether a current SDK makes the change, wherever the source does not stand in its way.
    pub(super) comes_with_sdk: bool,
    pub(super) effort: Effort,
}

impl Step {
    pub(super) fn has(&self, id: &str) -> bool {
        self.rules.iter().any(|rule| rule.strip_suffix('*').map_or(*rule == id, |start| id.starts_with(start)))
    }
}

pub(super) static STEPS: &[Step] = &[
    Step {
        id: "sdk",
        title: "Upgrade the SDK",
        changelog: "",
        action: "Move to an SDK release that implements 2026-07-28. Most later steps come with it.",
        rules: &[
            "sdk-*",
            "framework-holds-sdk",
            "dependency-blocks-upgrade",
            "runtime-too-old",
            "source-unreadable",
            "rewrite-withheld",
        ],
        shown_by: &["server-discover-required"],
        comes_with_sdk: true,
        effort: REWRITE,
    },
    Step {
        id: "handshake",
        title: "Serve without a handshake",
        changelog: "major 2",
        action: "Start the server through the entry point for both eras, and move work that waited for `initialize`.",
        rules: &[
            "legacy-entry-point",
            "initialize-*",
            "safeguard-opens",
            "allow-list-outdated",
            "meta-envelope-accepted",
            "client-info-*",
            "protocol-version-per-request",
            "unsupported-version-error",
            "legacy-rejection-names-versions",
            "http-version-header-*",
            "unknown-method-not-found",
            "missing-capability-error",
            "server-info-in-results",
        ],
        shown_by: &["initialize-handshake-removed"],
        comes_with_sdk: true,
        effort: REWRITE,
    },
    Step {
        id: "discover",
        title: "Answer server/discover",
        changelog: "major 3",
        action: "Answer `server/discover` with the supported versions and exactly the capabilities that are served.",
        rules: &[
            "server-discover-required",
            "discover-result-shape",
            "declared-capability-served",
            "served-capability-declared",
        ],
        shown_by: &["server-discover-required", "discover-result-shape"],
        comes_with_sdk: true,
        effort: REWRITE,
    },
    Step {
        id: "result-type",
        title: "Give every result a resultType",
        changelog: "major 8",
        action: "Set `resultType` on each result, including those that the application builds itself.",
        rules: &["result-type-required"],
        shown_by: &["result-type-required"],
        comes_with_sdk: true,
        effort: EDIT,
    },
    Step {
        id: "caching",
        title: "Add cache hints",
        changelog: "minor 5",
        action: "Put `ttlMs` and `cacheScope` on discovery, lists and reads.",
        rules: &["cacheable-results-required", "cache-scope-*"],
        shown_by: &["cacheable-results-required"],
        comes_with_sdk: true,
        effort: EDIT,
    },
    Step {
        id: "headers",
        title: "Accept and check the new HTTP headers",
        changelog: "minor 4",
        action: "Check `Mcp-Method` and `Mcp-Name` against the body, and let them through proxies and CORS.",
        rules: &[
            "http-headers-accepted",
            "http-standard-headers",
            "http-name-*",
            "http-param-headers",
            "http-param-values-safe",
            "x-mcp-header*",
            "cors-headers-allowed",
        ],
        shown_by: &["http-headers-accepted", "http-standard-headers"],
        comes_with_sdk: true,
        effort: EDIT,
    },
    Step {
        id: "error-codes",
        title: "Renumber error codes",
        changelog: "minor 6, 12",
        action: "Send -32602 for a missing resource, and the final numbers for the three pre-release codes.",
        rules: &["resource-not-found-*", "error-code-*"],
        shown_by: &["resource-not-found-code"],
        comes_with_sdk: true,
        effort: EDIT,
    },
    Step {
        id: "sessions",
        title: "Move state off the session",
        changelog: "major 1",
        action: "Keep what one call leaves for the next under a handle that the client passes back.",
        rules: &[
            "mcp-session-id-removed",
            "session-dependent-lists-removed",
            "explicit-state-handles",
            "no-hidden-state",
            "handle-not-authentication",
            "shared-server-instance",
        ],
        shown_by: &["mcp-session-id-removed", "session-dependent-lists-removed", "explicit-state-handles"],
        comes_with_sdk: true,
        effort: REDESIGN,
    },
    Step {
        id: "input-requests",
        title: "Ask for input through results",
        changelog: "major 7; minor 11",
        action: "Return an `input_required` result wherever a handler calls back to the client.",
        rules: &[
            "request-scoped-server-requests-only",
            "mrtr-*",
            "elicitation-request-valid",
            "sampling-request-valid",
            "state-bound-to-user",
        ],
        shown_by: &["request-scoped-server-requests-only", "mrtr-input-required"],
        comes_with_sdk: false,
        effort: REDESIGN,
    },
    Step {
        id: "listen",
        title: "Notify through subscriptions/listen",
        changelog: "major 4",
        action: "Publish changes to lists and resources on the streams that new clients open.",
        rules: &["subscription*", "resources-subscribe-removed", "http-get-delete-405", "list-changed-delivered"],
        shown_by: &["subscriptions-listen", "resources-subscribe-removed"],
        comes_with_sdk: true,
        effort: REWRITE,
    },
    Step {
        id: "ping-and-log-level",
        title: "Retire ping and logging/setLevel",
        changelog: "major 5",
        action: "Refuse both from new clients, and log only for a request that names a level.",
        rules: &["ping-removed", "logging-setlevel-replaced", "log-*"],
        shown_by: &["ping-removed", "logging-setlevel-replaced"],
        comes_with_sdk: true,
        effort: EDIT,
    },
    Step {
        id: "resumability",
        title: "End a request with its stream",
        changelog: "major 9",
        action: "Stop work that is cancelled or cut off, and ignore `Last-Event-ID`: new clients send the request again.",
        rules: &["sse-resumability-removed", "cancellation-honoured", "disconnect-cancels"],
        shown_by: &["sse-resumability-removed"],
        comes_with_sdk: true,
        effort: EDIT,
    },
    Step {
        id: "tasks",
        title: "Move tasks to the extension",
        changelog: "major 6",
        action: "Replace core tasks with the tasks extension, or with a handle and a tool that polls it.",
        rules: &["tasks-*"],
        shown_by: &["tasks-core-to-extension"],
        comes_with_sdk: false,
        effort: REDESIGN,
    },
    Step {
        id: "schemas",
        title: "Check tool schemas",
        changelog: "minor 10",
        action: "Make each schema valid JSON Schema 2020-12, with references that resolve inside it.",
        rules: &["json-schema-2020-12-tools", "schema-refs-local", "no-network-ref-fetch", "structured-content-valid"],
        shown_by: &["json-schema-2020-12-tools"],
        comes_with_sdk: false,
        effort: EDIT,
    },
    Step {
        id: "order-and-metadata",
        title: "Keep tool order and metadata well formed",
        changelog: "minor 1, 2, 3",
        action: "List tools in the same order every time; extensions and trace context are optional.",
        rules: &["tools-order-deterministic", "extensions-capabilities", "trace-context-meta"],
        shown_by: &["tools-order-deterministic"],
        comes_with_sdk: false,
        effort: EDIT,
    },
    Step {
        id: "authorization",
        title: "Update authorization",
        changelog: "minor 7, 8, 9",
        action: "Have the identity provider send `iss`, and publish the metadata that new clients look for.",
        rules: &["auth-*"],
        shown_by: &["auth-iss-advertised"],
        comes_with_sdk: false,
        effort: REWRITE,
    },
    Step {
        id: "deprecated",
        title: "Leave deprecated features",
        changelog: "deprecated 1 to 4",
        action: "These still work. `mcp-migrate deprecations` gives each one's removal date and replacement.",
        rules: &[],
        shown_by: &["logging-deprecated", "roots-deprecated", "sampling-deprecated", "http-sse-transport-deprecated"],
        comes_with_sdk: false,
        effort: REWRITE,
    },
];

/// For findings that belong to no change of this revision. It is listed only when there are some.
pub(super) static OTHER: Step = Step {
    id: "other",
    title: "Meet older requirements",
    changelog: "",
    action: "These rules are older than the revision. `mcp-migrate rules ID` explains each.",
    rules: &[],
    shown_by: &[],
    comes_with_sdk: false,
    effort: EDIT,
};

/// The step that a rule's findings belong to.
pub(super) fn step_of(rule: &Rule) -> &'static Step {
    let is_home = |step: &&Step| match rule.level {
        Level::Deprecated => step.id == "deprecated",
        _ => step.has(rule.id),
    };
    STEPS.iter().find(is_home).unwrap_or(&OTHER)
}
