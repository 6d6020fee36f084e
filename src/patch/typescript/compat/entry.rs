//! The generated code that the new entry points call.

use super::{Helper, helper};

const COPYING: &str = include_str!("entry/copyable.ts");
const SUBSCRIPTIONS: &str = include_str!("entry/subscriptions.ts");

pub(super) static CORE_OF: Helper = helper("coreOf", include_str!("entry/core.ts"), &[]);
static ATTACH: Helper = helper("attach", include_str!("entry/attach.ts"), &[&CORE_OF]);
pub(crate) static NAMES_REVISION: Helper = helper("namesRevision", include_str!("entry/revision.ts"), &[]);
pub(crate) static CONNECT_STDIO: Helper = helper("connectStdio", include_str!("entry/connect-stdio.ts"), &[]);
pub(crate) static CONNECT_STDIO_WITH_HOOKS: Helper =
    helper("connectStdio", include_str!("entry/connect-stdio-hooks.ts"), &[&ATTACH, &NAMES_REVISION]);
pub(crate) static SERVE_MODERN: Helper = helper("serveModern", include_str!("entry/serve-modern.ts"), &[]);
pub(crate) static SERVE_MODERN_WITH_MODE: Helper =
    helper("serveModern", include_str!("entry/serve-modern-mode.ts"), &[]);
pub(crate) static MODERN_RESPONSE: Helper = helper("modernResponse", include_str!("entry/modern-response.ts"), &[]);
pub(crate) static SERVE_FACTORY: Helper = helper("serveFactory", include_str!("entry/serve-factory.ts"), &[]);

pub(crate) static IS_MODERN_REQUEST: Helper =
    helper("isModernRequest", include_str!("entry/modern-request.ts"), &[&NAMES_REVISION]);
pub(crate) static MODERN_HANDLER: Helper =
    helper("modernHandler", include_str!("entry/modern-handler.ts"), &[&ATTACH, &IS_MODERN_REQUEST]);
pub(crate) static CREATE_TRANSPORT: Helper =
    helper("createTransport", include_str!("entry/create-transport.ts"), &[&MODERN_HANDLER]);
pub(crate) static CONNECT_HTTP: Helper =
    helper("connectHttp", include_str!("entry/connect-http.ts"), &[&MODERN_HANDLER]);
pub(crate) static CONNECT_FETCH: Helper =
    helper("connectFetch", include_str!("entry/connect-fetch.ts"), &[&MODERN_HANDLER]);
pub(crate) static SHARE_HTTP: Helper = helper("shareHttp", include_str!("entry/share-http.ts"), &[&CONNECT_HTTP]);
pub(crate) static SHARE_FETCH: Helper = helper("shareFetch", include_str!("entry/share-fetch.ts"), &[&CONNECT_FETCH]);

pub(crate) static COPYABLE: Helper = helper("copyable", COPYING, &[&CORE_OF]);
pub(crate) static COPY_OF: Helper = helper("copyOf", COPYING, &[&CORE_OF]);
pub(crate) static LINKED_COPY_OF: Helper = helper("linkedCopyOf", include_str!("entry/linked-copy.ts"), &[&COPY_OF]);

pub(crate) static CHANGES: Helper = helper("changes", include_str!("entry/changes.ts"), &[]);
pub(crate) static ON_SUBSCRIBE: Helper = helper("onSubscribe", SUBSCRIPTIONS, &[]);
pub(crate) static ON_UNSUBSCRIBE: Helper = helper("onUnsubscribe", SUBSCRIPTIONS, &[]);
pub(crate) static RELAY_SUBSCRIPTIONS: Helper = helper("relaySubscriptions", SUBSCRIPTIONS, &[]);

/// Those that take a server, or its factory, and then a transport.
pub(crate) static CONNECTORS: [&Helper; 6] =
    [&CONNECT_STDIO, &SERVE_FACTORY, &CONNECT_HTTP, &CONNECT_FETCH, &SHARE_HTTP, &SHARE_FETCH];
