//! The edits that route a connection, or a construction, through a helper.
//!
//! ```diff
//! -await server.connect(transport);
//! +await connectStdio(server, transport);
//! ```

use super::connection::{Connection, Kind};
use super::shared::Source;
use super::syntax::receiver_text;
use crate::edit::Edit;
use crate::patch::typescript::compat::Helper;
use crate::patch::typescript::compat::entry::{CONNECT_FETCH, CONNECT_HTTP, SHARE_FETCH, SHARE_HTTP};
use crate::patch::typescript::context::Context;

/// What becomes of a connection's HTTP side.
#[derive(Clone)]
pub(super) struct Http {
    /// `None` where old clients are all that it serves.
    pub(super) kind: Option<Kind>,
    /// Where each connection's server comes from, unless the code already makes one.
    pub(super) source: Option<Source>,
    pub(super) is_transport_shared: bool,
}

pub(super) fn rewire<'a>(
    cx: &mut Context<'a>,
    connection: &Connection<'a>,
    stdio: Option<&'static Helper>,
    http: Option<&Http>,
) {
    let Connection { call, server, argument, .. } = *connection;
    let file = call.file();
    let (receiver, transport) = (receiver_text(cx, server), cx.rewritten(file, argument.range()));
    let stdio = stdio.map(|helper| format!("{}({receiver}, {transport})", cx.helper(file, helper)));
    let http = http.map(|http| http_call(cx, connection, http, &transport));
    let (mut text, mut is_compound) = match (stdio, http) {
        (Some(stdio), Some(http)) => {
            let class = cx.import(file, "@modelcontextprotocol/server/stdio", Kind::Stdio.class());
            let next_line = format!("\n{}{}", call.indentation(), file.style().indent);
            (format!("{transport} instanceof {class}{next_line}? {stdio}{next_line}: {http}"), true)
        }
        (Some(only), None) | (None, Some(only)) => (only, false),
        (None, None) => return,
    };
    if call.first().is_some_and(|callee| callee.field("optional_chain").is_some()) {
        text = if is_compound { format!("{receiver} && ({text})") } else { format!("{receiver} && {text}") };
        is_compound = true;
    }
    if is_compound
        && !call.parent().is_some_and(|parent| matches!(parent.kind(), "expression_statement" | "return_statement"))
    {
        text = format!("{}{text})", call.opening_parenthesis());
    }
    cx.take(file, call.range());
    cx.edit(file, Edit::insert(call.start(), text));
}

fn http_call<'a>(cx: &mut Context<'a>, connection: &Connection<'a>, http: &Http, transport: &str) -> String {
    let (server, file) = (connection.server, connection.call.file());
    let (connect, share) =
        if http.kind == Some(Kind::FetchHttp) { (&CONNECT_FETCH, &SHARE_FETCH) } else { (&CONNECT_HTTP, &SHARE_HTTP) };
    let own = match &http.source {
        Some(source) if http.is_transport_shared => {
            let build = source.function(cx, server);
            return format!("{}({}, {transport}, {build})", cx.helper(file, share), receiver_text(cx, server));
        }
        Some(source) => source.expression(cx, server),
        None if http.kind.is_none() => cx.rewritten(file, server.range()),
        None => receiver_text(cx, server),
    };
    match http.kind {
        Some(_) => format!("{}({own}, {transport})", cx.helper(file, connect)),
        None => format!("{own}.connect({transport})"),
    }
}
