//! Decides whether a method call is one on an SDK object, when the receiver's trail may end early.

use super::Context;
use crate::lang::typescript::{Node, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Receiver {
    Sdk,
    /// The project's own.
    Own,
    /// It comes from another package, which may only be handing the SDK's on, as a container or a `Proxy` does.
    Foreign,
    /// It may be the SDK's, or the project's lookalike.
    Either,
    /// Nothing shows what it is, and nothing in the project has a method of this name.
    Untraced,
}

/// What the object of `access` is, where the SDK has that member at each of `paths`.
pub(crate) fn classify<'a>(cx: &Context<'a>, access: Node<'a>, paths: &[&str]) -> Receiver {
    let Some((object, name)) = access.member() else { return Receiver::Own };
    let values = cx.program.values(object);
    let is_own = |value: &Value<'a>| match value {
        Value::Instance(_) | Value::Object(_) | Value::Module(_) | Value::Class(_) => {
            let members = cx.program.members(std::slice::from_ref(value), name);
            members.iter().any(|member| matches!(member, Value::Function(function) if !function.file().is_test()))
        }
        _ => false,
    };
    let is_sdk = cx.sdk_paths(object).iter().any(|path| paths.contains(&path.as_str()));
    let is_open = values.is_empty() || values.iter().any(|value| matches!(value, Value::Unknown | Value::Type(_)));
    match (is_sdk, values.iter().any(is_own)) {
        // A subclass that overrides the method.
        (true, true) => Receiver::Either,
        (true, false) => Receiver::Sdk,
        (false, false) if is_open && has_own_method(cx, name) => Receiver::Either,
        (false, false) if is_open => Receiver::Untraced,
        (false, false) => Receiver::Foreign,
        (false, true) => Receiver::Own,
    }
}

/// Whether any class or object of the project, outside its tests, defines a method with this name.
fn has_own_method(cx: &Context<'_>, name: &str) -> bool {
    let needles = [
        format!(" {name}("),
        format!("\t{name}("),
        format!(" {name}<"),
        format!("{name}: ("),
        format!("{name}: function"),
        format!("{name}: async"),
    ];
    let files = cx.program.files_containing(&needles.each_ref().map(String::as_str));
    let mut entries = files
        .into_iter()
        .filter(|file| !file.is_test())
        .flat_map(|file| file.spelled(name))
        .filter(|node| node.is("property_identifier"));
    entries.any(|key| {
        key.parent().is_some_and(|entry| entry.key() == Some(name) && entry.entry_value().bare().is_function())
    })
}
