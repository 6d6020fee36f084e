//! The OAuth router now tells clients to expect `iss` in each redirect, and adds it only to those that `authorize` makes at once.
//!
//! After a consent page or another identity provider it would be missing, and a new client would refuse to sign in.
//!
//! ```diff
//!  class Provider implements OAuthServerProvider {
//! +  authorizationResponseIssParameterSupported = false;
//! ```

use std::collections::BTreeSet;

use crate::edit::Edit;
use crate::lang::typescript::{Node, Value};
use crate::patch::model::rules::SDK_DEFAULT_CHANGED;
use crate::patch::typescript::context::{Context, is_product};

const SETTING: &str = "authorizationResponseIssParameterSupported";
const REASON: &str = "// Remove this once every redirect back to a client carries `iss` (RFC 9207).";

pub(crate) fn rewrite(cx: &mut Context<'_>) {
    let uses = ["mcpAuthRouter", "createOAuthMetadata"].into_iter().flat_map(|name| cx.sdk_uses(name));
    let calls: Vec<_> = uses.filter_map(Node::called).filter(|call| is_product(call.node.file())).collect();
    let mut edited = BTreeSet::new();
    for call in calls {
        let options = call.argument(0).map(|options| cx.program.values(options)).unwrap_or_default();
        let providers = cx.program.members(&options, "provider");
        let Some(bodies) = own_bodies(cx, &providers) else {
            let message =
                "The router now tells clients to expect `iss` in each redirect, and they refuse one without it.";
            let remedy = format!("Set `{SETTING}` to `false` on the provider, unless all its redirects carry `iss`.");
            cx.draft.partial(cx.finding(&SDK_DEFAULT_CHANGED, call.callee, message).remediation(remedy));
            continue;
        };
        for body in bodies.into_iter().filter(|body| edited.insert(*body)) {
            add_setting(cx, body);
        }
    }
}

/// The classes and objects that need the setting. `None` if a provider is out of sight.
fn own_bodies<'a>(cx: &Context<'a>, providers: &[Value<'a>]) -> Option<Vec<Node<'a>>> {
    let mut bodies = Vec::new();
    let mut is_seen = false;
    for provider in providers {
        let body = match provider {
            Value::Instance(class) if cx.sdk_path(*class).is_none() => Some(class.field("body")?),
            Value::Object(object) => Some(*object),
            // The SDK's own provider has the right setting, and so has a subclass of it.
            Value::Instance(_) => None,
            Value::External { module, site: Some(_), .. } if cx.sdk.owns(module) => None,
            // A declared type, or the `undefined` of a variable that is set later, says nothing.
            _ => continue,
        };
        is_seen = true;
        bodies.extend(body.filter(|body| is_product(body.file()) && !body.text().contains(SETTING)));
    }
    is_seen.then_some(bodies)
}

fn add_setting<'a>(cx: &mut Context<'a>, body: Node<'a>) {
    let (file, style) = (body.file(), body.file().style());
    let member = match body.kind() {
        "object" => format!("{SETTING}: false,"),
        _ => format!("{SETTING} = false{}", style.semicolon),
    };
    let text = match body.first().filter(|first| first.starts_line()).map(Node::indentation) {
        Some(indent) => format!("\n{indent}{REASON}\n{indent}{member}"),
        None if body.is("object") => format!(" {member}"),
        None => format!(" {SETTING} = false;"),
    };
    cx.edit(file, Edit::insert(body.start() + 1, text));
}
