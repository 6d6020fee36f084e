//! Tells a description, a shape and annotations apart, as the old SDK did at run time.

use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::context::{Context, flavour};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Description,
    Shape,
    Annotations,
}

impl Role {
    pub(super) fn key(self, is_tool: bool) -> &'static str {
        match self {
            Self::Description => "description",
            Self::Shape if is_tool => "inputSchema",
            Self::Shape => "argsSchema",
            Self::Annotations => "annotations",
        }
    }
}

/// Where an argument cannot be placed, and why.
type Problem<'a> = (Node<'a>, &'static str);

/// The role of each argument between the name and the callback.
pub(super) fn roles<'a>(
    cx: &Context<'a>,
    middle: &[Node<'a>],
    callback: Node<'a>,
    is_tool: bool,
    has_json_schemas: bool,
) -> Result<Vec<Role>, Problem<'a>> {
    use Role::{Annotations, Description, Shape};
    let may_be_json = |argument: &Node<'a>| {
        argument.bare().is("object") || (has_json_schemas && !argument.text().ends_with(".shape"))
    };
    if let Some(json) = middle.iter().find(|argument| may_be_json(argument) && is_json_schema(cx, **argument)) {
        return Err((*json, "This is not a zod shape, so the old SDK ignored it or refused it."));
    }
    let known = |argument: &Node<'a>| {
        // Tracing a value means parsing the file that defines it, which a plain enough name makes needless.
        let spelling = argument.member().map_or(argument.text(), |(_, name)| name).to_lowercase();
        let is_plain = ["shape", "schema", "description"].iter().any(|word| spelling.ends_with(word));
        named_role(*argument)
            .filter(|_| is_plain)
            .or_else(|| evident_role(cx, *argument))
            .or_else(|| named_role(*argument))
    };
    // Without a shape the callback takes only the context, which is rarely destructured.
    let takes_arguments = || {
        cx.program.functions(callback).iter().any(|node| {
            node.parameters().len() > 1 || node.parameters().iter().any(|parameter| parameter.is("object_pattern"))
        })
    };
    let roles = match middle.iter().map(known).collect::<Vec<_>>()[..] {
        [] => vec![],
        [Some(role)] => vec![role],
        [None] if takes_arguments() => vec![Shape],
        [_, _] if !is_tool => vec![Description, Shape],
        [Some(Description), Some(Annotations)] => vec![Description, Annotations],
        [Some(Shape), _] => vec![Shape, Annotations],
        [Some(Description), _] | [None, Some(Shape)] => vec![Description, Shape],
        [None, None] if takes_arguments() => return Err((middle[0], "This could be a description or a shape.")),
        [_, _, _] if is_tool => vec![Description, Shape, Annotations],
        _ => return Err((middle[0], "This could be a description, a shape or annotations.")),
    };
    Ok(roles)
}

/// The role that the argument's values show, if they agree.
fn evident_role<'a>(cx: &Context<'a>, argument: Node<'a>) -> Option<Role> {
    let expr = argument.bare();
    if expr.is("binary_expression") && expr.token("+").is_some() {
        return Some(Role::Description);
    }
    if expr
        .call()
        .as_ref()
        .and_then(Call::method)
        .is_some_and(|(_, name)| matches!(name, "join" | "trim" | "replace" | "concat"))
    {
        return Some(Role::Description);
    }
    let role = |value: &Value<'a>| match value {
        Value::Literal(_) => Some(Role::Description),
        Value::Type(written) if written.text() == "string" => Some(Role::Description),
        Value::External { module, .. } if flavour::is_zod(module) => Some(Role::Shape),
        Value::External { path, .. } if path.starts_with("ToolAnnotations") => Some(Role::Annotations),
        Value::Object(object) if is_annotations(cx, *object) => Some(Role::Annotations),
        Value::Object(_) => Some(Role::Shape),
        _ => None,
    };
    let values = cx.program.values(argument);
    let mut roles = values.iter().filter_map(role);
    roles.next().filter(|first| roles.all(|other| other == *first))
}

/// Annotations hold plain values, where a shape holds schemas.
fn is_annotations<'a>(cx: &Context<'a>, object: Node<'a>) -> bool {
    let is_hint = |entry: Node<'a>| entry.key().is_some_and(|key| key.ends_with("Hint"));
    let is_plain = |entry: Node<'a>| matches!(cx.program.values(entry.entry_value())[..], [Value::Literal(_)]);
    let first = object.first();
    first.is_some_and(|entry| (is_hint(entry) && entry.entry_value().call().is_none()) || is_plain(entry))
        || first
            .filter(|node| node.is("spread_element"))
            .is_some_and(|node| node.first().and_then(named_role) == Some(Role::Annotations))
}

/// What the author called it, as in `tool.description` or `getSchema()`.
fn named_role(argument: Node<'_>) -> Option<Role> {
    let expr = argument.bare();
    let expr = expr.field("left").map_or(expr, Node::bare);
    let expr = expr.call().map_or(expr, |call| call.callee);
    let name = expr.member().map_or(expr.text(), |(_, name)| name).to_lowercase();
    let hints: [(&[&str], Role); 3] = [
        (&["annotation", "hint"], Role::Annotations),
        (&["schema", "shape", "param", "args", "arguments", "input"], Role::Shape),
        (&["desc", "summary"], Role::Description),
    ];
    let ends_as = |(words, _): &&(&[&str], Role)| words.iter().any(|word| name.contains(word));
    let mut roles = hints.iter().filter(ends_as).map(|(_, role)| *role);
    roles.next().filter(|_| roles.next().is_none())
}

/// A JSON Schema, or a table of them, where a zod shape belongs.
fn is_json_schema<'a>(cx: &Context<'a>, argument: Node<'a>) -> bool {
    let has_type = |object: Node<'a>| object.property("type").is_some_and(|node| node.bare().string().is_some());
    let is_json =
        |object: Node<'a>| has_type(object) || object.children().any(|entry| entry.entry_value().bare().is("object"));
    cx.program.values(argument).iter().any(|value| matches!(value, Value::Object(object) if is_json(*object)))
}

/// Whether a call on an untraced receiver has the arguments that the SDK's method takes.
pub(super) fn fits_the_sdk<'a>(cx: &Context<'a>, call: &Call<'a>) -> bool {
    let [name, .., callback] = call.arguments[..] else { return false };
    let may_be = |expr: Node<'a>, is_it: fn(&Value<'a>) -> bool| {
        let values = cx.program.values(expr);
        values.is_empty() || values.iter().any(|value| is_it(value) || matches!(value, Value::Unknown | Value::Type(_)))
    };

    let counts = match call.method().map_or("", |(_, name)| name) {
        "registerTool" | "registerPrompt" => 3..=3,
        "registerResource" => 4..=4,
        _ => 2..=5,
    };
    counts.contains(&call.arguments.len())
        && may_be(name, |value| matches!(value, Value::Literal(_)))
        && may_be(callback, |value| matches!(value, Value::Function(_)))
}

/// Whether the arguments alone show a registration: little else takes a name, settings and a callback under these names.
pub(super) fn is_evident<'a>(cx: &Context<'a>, call: &Call<'a>) -> bool {
    let Some(callback) = call.arguments.last() else { return false };
    let has_callback = !cx.program.functions(*callback).is_empty();
    call.arguments.len() > 3
        || call.method().is_some_and(|(_, name)| name.starts_with("register"))
        || (has_callback && (call.arguments.len() > 2 || callback.text().contains("content")))
}
