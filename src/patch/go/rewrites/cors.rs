//! Adds the headers that new clients send to CORS allow-lists.
//!
//! `"Content-Type, Mcp-Protocol-Version"` becomes `"Content-Type, Mcp-Protocol-Version, Mcp-Method, Mcp-Name"`.

use crate::edit::{Edit, lines};
use crate::lang::go::Node;
use crate::patch::go::context::{Context, finding};
use crate::patch::go::usage::Usage;
use crate::patch::model::rules::CORS_HEADERS_ALLOWED;
use crate::patch::surroundings::Extended;

const NEEDED: [&str; 3] = ["Mcp-Protocol-Version", "Mcp-Method", "Mcp-Name"];

pub(super) fn rewrite<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    let servers = usage.http_servers();
    if servers.is_empty() {
        return;
    }
    for list in allow_lists(usage) {
        let Some(list) = List::read(list) else { continue };
        let allowed: Vec<String> = list.headers().into_iter().map(str::to_ascii_lowercase).collect();
        let missing: Vec<&str> = NEEDED.into_iter().filter(|it| !allowed.contains(&it.to_ascii_lowercase())).collect();
        // A list that names no header of the protocol may guard another API of the same program.
        let guards_mcp = allowed.iter().any(|header| header.starts_with("mcp-"))
            || servers.iter().any(|server| server.source.package == list.last.source.package);
        if guards_mcp && !missing.is_empty() && !allowed.iter().any(|header| header == "*") {
            let message = format!("Browsers may not send {} to this server.", missing.join(", "));
            if let Some(fix) = cx.draft.try_fix(finding(&CORS_HEADERS_ALLOWED, list.last, message)) {
                cx.edit(list.last.source, [list.append(&missing).fixing(fix)]);
                let extended = Extended { headers: &list.headers(), added: &missing, fix };
                extended.update_tests(usage.module.folder(), usage.module.sources.iter().copied(), cx.draft);
            }
        }
    }
}

/// The value given to the response header, or to the setting of a CORS library.
fn allow_lists<'p>(usage: &Usage<'p>) -> Vec<Node<'p>> {
    let header = |setter: Node<'p>| {
        let [name, value] = setter.call()?.arguments()[..] else { return None };
        let literal = name.origin().string().is_some_and(|it| it.eq_ignore_ascii_case("access-control-allow-headers"));
        (literal || name.text().ends_with(".HeaderAccessControlAllowHeaders")).then_some(value)
    };
    let setting = |name: Node<'p>| match name.call().and_then(|call| call.field("arguments")) {
        Some(list) => list.first().filter(|first| first.string().is_none()).or(Some(list)),
        None => name.assigned(),
    };
    let headers = ["Set", "Add", "Header"].into_iter().flat_map(|name| usage.named(name)).filter_map(header);
    let settings =
        ["AllowedHeaders", "AllowHeaders", "WithCORSAllowedHeaders"].into_iter().flat_map(|it| usage.named(it));
    headers.chain(settings.filter_map(setting)).filter(|list| !list.source.is_test()).collect()
}

struct List<'p> {
    items: Vec<Node<'p>>,
    last: Node<'p>,
    /// Whether it is one comma-separated string.
    is_text: bool,
}

impl<'p> List<'p> {
    /// `None` when the headers are not written in the source.
    fn read(value: Node<'p>) -> Option<Self> {
        let mut value = value.of_kind("variadic_argument").and_then(Node::first).unwrap_or(value).origin();
        if value.field("function").and_then(Node::symbol).is_some_and(|it| (it.package, it.name) == ("strings", "Join"))
        {
            value = value.arguments().first()?.origin();
        }
        let (items, is_text) = match value.kind() {
            "composite_literal" => (value.elements().into_iter().map(Node::core).collect(), false),
            "argument_list" => (value.children().collect::<Vec<_>>(), false),
            "binary_expression" => {
                (value.descendants().filter(|code| code.is_name() || code.string().is_some()).collect(), true)
            }
            _ => (vec![value], true),
        };
        let last = *items.last().filter(|last| !is_text || last.string().is_some())?;
        Some(Self { items, last, is_text })
    }

    fn headers(&self) -> Vec<&'p str> {
        let text = |item: &Node<'p>| match item.last_name().map(Node::text) {
            Some("HeaderKeySessionID") => Some("mcp-session-id"),
            Some("HeaderKeyProtocolVersion" | "HeaderProtocolVersion") => Some("mcp-protocol-version"),
            Some("HeaderMethod") => Some("mcp-method"),
            Some("HeaderName") => Some("mcp-name"),
            _ => item.origin().string(),
        };
        self.items.iter().filter_map(text).flat_map(|text| text.split(',')).map(str::trim).collect()
    }

    fn append(&self, missing: &[&str]) -> Edit {
        let (text, last) = (self.last.source.text, self.last.range());
        let each =
            |before: &str, after: &str| missing.iter().map(|it| format!("{before}{it}{after}")).collect::<String>();
        if self.is_text {
            let tight = self.last.text().contains(',') && !self.last.text().contains(", ");
            return Edit::insert(last.end - 1, each(if tight { "," } else { ", " }, ""));
        }
        let indent = lines::indentation(text, last.start);
        let line_end = lines::line_end(text, last.end);
        let alone =
            lines::line_start(text, last.start) + indent.len() == last.start && text[last.end..].starts_with(',');
        if alone {
            Edit::insert(line_end, each(&format!("\n{indent}\""), "\","))
        } else {
            Edit::insert(last.end, each(", \"", "\""))
        }
    }
}
