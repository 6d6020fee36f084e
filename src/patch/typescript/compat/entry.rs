//! The generated code that the new entry points call.

use super::Helper;

const COPYING: &str = include_str!("entry/copyable.ts");
const SUBSCRIPTIONS: &str = include_str!("entry/subscriptions.ts");

static CORE_OF: Helper = Helper { name: "coreOf", source: include_str!("entry/core.ts"), uses: &[] };
static ATTACH: Helper = Helper { name: "attach", source: include_str!("entry/attach.ts"), uses: &[&CORE_OF] };
pub(crate) static NAMES_REVISION: Helper =
    Helper { name: "namesRevision", source: include_str!("entry/revision.ts"), uses: &[] };
pub(crate) static CONNECT_STDIO: Helper =
    Helper { name: "connectStdio", source: include_str!("entry/connect-stdio.ts"), uses: &[&ATTACH, &NAMES_REVISION] };
pub(crate) static SERVE_FACTORY: Helper =
    Helper { name: "serveFactory", source: include_str!("entry/serve-factory.ts"), uses: &[] };

pub(crate) static IS_MODERN_REQUEST: Helper =
    Helper { name: "isModernRequest", source: include_str!("entry/modern-request.ts"), uses: &[&NAMES_REVISION] };
static MODERN_HANDLER: Helper = Helper {
    name: "modernHandler",
    source: include_str!("entry/modern-handler.ts"),
    uses: &[&ATTACH, &IS_MODERN_REQUEST],
};
pub(crate) static CREATE_TRANSPORT: Helper =
    Helper { name: "createTransport", source: include_str!("entry/create-transport.ts"), uses: &[&MODERN_HANDLER] };
pub(crate) static CONNECT_HTTP: Helper =
    Helper { name: "connectHttp", source: include_str!("entry/connect-http.ts"), uses: &[&MODERN_HANDLER] };
pub(crate) static CONNECT_FETCH: Helper =
    Helper { name: "connectFetch", source: include_str!("entry/connect-fetch.ts"), uses: &[&MODERN_HANDLER] };
pub(crate) static SHARE_HTTP: Helper =
    Helper { name: "shareHttp", source: include_str!("entry/share-http.ts"), uses: &[&CONNECT_HTTP] };
pub(crate) static SHARE_FETCH: Helper =
    Helper { name: "shareFetch", source: include_str!("entry/share-fetch.ts"), uses: &[&CONNECT_FETCH] };

pub(crate) static COPYABLE: Helper = Helper { name: "copyable", source: COPYING, uses: &[&CORE_OF] };
pub(crate) static COPY_OF: Helper = Helper { name: "copyOf", source: COPYING, uses: &[&CORE_OF] };
pub(crate) static LINKED_COPY_OF: Helper =
    Helper { name: "linkedCopyOf", source: include_str!("entry/linked-copy.ts"), uses: &[&COPY_OF] };

pub(crate) static ON_SUBSCRIBE: Helper = Helper { name: "onSubscribe", source: SUBSCRIPTIONS, uses: &[] };
pub(crate) static ON_UNSUBSCRIBE: Helper = Helper { name: "onUnsubscribe", source: SUBSCRIPTIONS, uses: &[] };
pub(crate) static RELAY_SUBSCRIPTIONS: Helper = Helper { name: "relaySubscriptions", source: SUBSCRIPTIONS, uses: &[] };

/// Those that take a server, or its factory, and then a transport.
pub(crate) static CONNECTORS: [&Helper; 6] =
    [&CONNECT_STDIO, &SERVE_FACTORY, &CONNECT_HTTP, &CONNECT_FETCH, &SHARE_HTTP, &SHARE_FETCH];
