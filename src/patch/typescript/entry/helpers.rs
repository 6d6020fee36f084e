//! The generated code that the new entry points call.

use crate::patch::typescript::Helper;

const COPYING: &str = include_str!("helpers/copyable.ts");
const SUBSCRIPTIONS: &str = include_str!("helpers/subscriptions.ts");

static CORE_OF: Helper = Helper { name: "coreOf", source: include_str!("helpers/core.ts"), uses: &[] };
static ATTACH: Helper = Helper { name: "attach", source: include_str!("helpers/attach.ts"), uses: &[&CORE_OF] };
pub(super) static NAMES_REVISION: Helper =
    Helper { name: "namesRevision", source: include_str!("helpers/revision.ts"), uses: &[] };
pub(super) static CONNECT_STDIO: Helper = Helper {
    name: "connectStdio",
    source: include_str!("helpers/connect-stdio.ts"),
    uses: &[&ATTACH, &NAMES_REVISION],
};
pub(super) static SERVE_FACTORY: Helper =
    Helper { name: "serveFactory", source: include_str!("helpers/serve-factory.ts"), uses: &[] };

pub(super) static IS_MODERN_REQUEST: Helper =
    Helper { name: "isModernRequest", source: include_str!("helpers/modern-request.ts"), uses: &[&NAMES_REVISION] };
static MODERN_HANDLER: Helper = Helper {
    name: "modernHandler",
    source: include_str!("helpers/modern-handler.ts"),
    uses: &[&ATTACH, &IS_MODERN_REQUEST],
};
pub(super) static CREATE_TRANSPORT: Helper =
    Helper { name: "createTransport", source: include_str!("helpers/create-transport.ts"), uses: &[&MODERN_HANDLER] };
pub(super) static CONNECT_HTTP: Helper =
    Helper { name: "connectHttp", source: include_str!("helpers/connect-http.ts"), uses: &[&MODERN_HANDLER] };
pub(super) static CONNECT_FETCH: Helper =
    Helper { name: "connectFetch", source: include_str!("helpers/connect-fetch.ts"), uses: &[&MODERN_HANDLER] };
pub(super) static SHARE_HTTP: Helper =
    Helper { name: "shareHttp", source: include_str!("helpers/share-http.ts"), uses: &[&CONNECT_HTTP] };
pub(super) static SHARE_FETCH: Helper =
    Helper { name: "shareFetch", source: include_str!("helpers/share-fetch.ts"), uses: &[&CONNECT_FETCH] };

pub(super) static COPYABLE: Helper = Helper { name: "copyable", source: COPYING, uses: &[&CORE_OF] };
pub(super) static COPY_OF: Helper = Helper { name: "copyOf", source: COPYING, uses: &[&CORE_OF] };
pub(super) static LINKED_COPY_OF: Helper =
    Helper { name: "linkedCopyOf", source: include_str!("helpers/linked-copy.ts"), uses: &[&COPY_OF] };

pub(super) static ON_SUBSCRIBE: Helper = Helper { name: "onSubscribe", source: SUBSCRIPTIONS, uses: &[] };
pub(super) static ON_UNSUBSCRIBE: Helper = Helper { name: "onUnsubscribe", source: SUBSCRIPTIONS, uses: &[] };
pub(super) static RELAY_SUBSCRIPTIONS: Helper = Helper { name: "relaySubscriptions", source: SUBSCRIPTIONS, uses: &[] };

/// Those that take a server, or its factory, and then a transport.
pub(super) static CONNECTORS: [&Helper; 6] =
    [&CONNECT_STDIO, &SERVE_FACTORY, &CONNECT_HTTP, &CONNECT_FETCH, &SHARE_HTTP, &SHARE_FETCH];
