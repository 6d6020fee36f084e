//! Makes the project's zod schemas acceptable to the new SDK, without changing the zod that they are written in.
//!
//! ```diff
//! -inputSchema: { name: z.string() }
//! +inputSchema: zod3({ name: z.string() })
//! ```

use super::doubles;
use crate::lang::typescript::{Call, File, Node, Value};
use crate::patch::typescript::compat::Helper;
use crate::patch::typescript::compat::api::{self, ZodHelpers};
use crate::patch::typescript::context::Context;
use crate::patch::typescript::context::flavour::{Flavour, flavour_in, flavour_of, is_zod};

/// What the old SDK took at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    Shape,
    Either,
    /// It took a shape, and the new one takes only a schema.
    Schema,
}

/// `schemas` are what is known of the schema, or of those in the configuration, that `expr` holds.
fn flavour<'a>(cx: &Context<'a>, expr: Node<'a>, schemas: impl Fn() -> Vec<Value<'a>>) -> Flavour {
    let is_empty = |value: &Value<'a>| matches!(value, Value::Object(shape) if shape.first().is_none());
    let is_foreign = |value: &Value<'a>| matches!(value, Value::External { module, .. } if !module.is_empty() && !is_zod(module) && !cx.sdk.owns(module));
    // One field stands for all, since the old SDK refused a shape that mixed the two versions.
    let first_field = |value: &Value<'a>| match value {
        Value::Object(shape) => shape.children().find(|child| child.is("pair")).map(Node::entry_value),
        _ => None,
    };
    let has_foreign_field =
        |value: &Value<'a>| first_field(value).is_some_and(|field| cx.program.values(field).iter().any(is_foreign));
    match cx.zod_flavour(expr.file()) {
        None if schemas().iter().all(is_empty) => flavour_in(cx, expr.file()),
        None => Flavour::Any,
        // Tracing it would mean parsing a file of the project's own, for a schema that is nearly always written there.
        Some(flavour) if is_own_import(expr) => flavour,
        Some(_) if schemas().iter().any(|node| is_foreign(node) || has_foreign_field(node)) => Flavour::Any,
        Some(flavour) => flavour,
    }
}

fn is_own_import(expr: Node<'_>) -> bool {
    let import = root_of(expr).binding().and_then(Node::statement).filter(|node| node.is("import_statement"));
    import.and_then(|node| node.field("source")?.string()).is_some_and(|module| module.starts_with('.'))
}

/// The `a` of `a.b.c`.
fn root_of(expr: Node<'_>) -> Node<'_> {
    std::iter::successors(Some(expr), |node| node.member().map(|(object, _)| object)).last().unwrap_or(expr)
}

/// Whether the schemas of this file have to pass through a helper.
pub(crate) fn is_adapted(cx: &Context<'_>, file: &File) -> bool {
    cx.zod_flavour(file) != Some(Flavour::V4)
}

fn helpers_of(flavour: Flavour) -> &'static ZodHelpers {
    match flavour {
        Flavour::V3 => &api::ZOD3,
        Flavour::V4 | Flavour::PlainV4 => &api::ZOD4,
        Flavour::Any => &api::ANY_ZOD,
    }
}

/// The subclass that adapts every schema of the file's package.
pub(crate) fn server_for(cx: &Context<'_>, file: &File) -> &'static Helper {
    &helpers_of(cx.zod_flavour(file).unwrap_or(Flavour::Any)).server
}

/// The old SDK's types for schemas, in the zod that the file's package mainly uses.
pub(crate) fn types_for(cx: &Context<'_>, file: &File) -> &'static Helper {
    let agreed = cx.zod_flavour(file).filter(|flavour| *flavour != Flavour::Any);
    let flavour = agreed.or_else(|| flavour_of(cx.package(file), "zod"));
    if flavour == Some(Flavour::V3) { &api::ZOD3_TYPES } else { &api::ZOD4_TYPES }
}

/// The function to pass `schema` through, if it needs one.
pub(crate) fn adapter<'a>(cx: &mut Context<'a>, schema: Node<'a>, wanted: Wanted) -> Option<String> {
    let file = schema.file();
    if schema.bare().is("undefined") {
        return None;
    }
    let helper = match flavour(cx, schema, || cx.program.values(schema)) {
        Flavour::V4 => {
            invert_optional_completables(cx, schema);
            // The new SDK takes zod 4 shapes at run time, but its types reject many that the old one took.
            if !file.is_typescript() && wanted == Wanted::Shape {
                return None;
            }
            let values = cx.program.values(schema);
            if !file.is_typescript() && wanted != Wanted::Schema && !values.iter().any(is_other_schema) {
                return None;
            }
            let is_certain = values.len() == 1 && is_always_given(schema);
            if is_certain && values.iter().all(is_shape) && (wanted == Wanted::Schema || !has_shape_readers(cx)) {
                return Some(format!("{}.object", z(cx, file)));
            }
            if wanted == Wanted::Either && !values.is_empty() && values.iter().all(is_object_schema) {
                return None;
            }
            let needs_only_a_type = wanted == Wanted::Shape || (wanted == Wanted::Either && are_objects(&values));
            if needs_only_a_type { &api::ZOD4_CAST } else { &api::ZOD4.schema }
        }
        Flavour::V3 if is_plain_shape(cx, schema, wanted) => {
            cx.outcome(file.path()).needs_late_zod_3 = true;
            &api::ZOD3_SHAPE
        }
        other => &helpers_of(other).schema,
    };
    Some(cx.helper(file, helper))
}

/// Whether a test would notice `z.object(shape)` in place of the shape.
fn has_shape_readers(cx: &Context<'_>) -> bool {
    let is_read = |method: &str| !doubles::schema_readers(cx, method).is_empty();
    *cx.has_shape_readers.get_or_init(|| !cx.options.native && (is_read("registerTool") || is_read("registerPrompt")))
}

/// Whether `expr` is a literal or a constant, and so neither optional nor of a generic type.
fn is_always_given(expr: Node<'_>) -> bool {
    let root = root_of(expr);
    root.is("object")
        || root.binding().is_some_and(|name| {
            name.function().is_none() || name.inside("variable_declarator").is_some() && name.annotation().is_none()
        })
}

/// The way from zod to a value that was built with it, such as `z.object().shape`.
fn built_with_zod<'v>(value: &'v Value<'_>) -> Option<&'v str> {
    let Value::External { module, path, site: Some(_) } = value else { return None };
    is_zod(module).then_some(path)
}

fn is_shape(value: &Value<'_>) -> bool {
    matches!(value, Value::Object(_)) || built_with_zod(value).is_some_and(|path| path.ends_with(".shape"))
}

fn is_object_schema(value: &Value<'_>) -> bool {
    let Some(path) = built_with_zod(value).filter(|path| path.ends_with("()")) else { return false };
    let maker = path.split("()").next().unwrap_or_default();
    maker.to_lowercase().ends_with("object") && !path.contains("transform")
}

/// Whether all of these are shapes or object schemas, by how they were built or by their type.
fn are_objects(values: &[Value<'_>]) -> bool {
    let is_typed_so = |value: &Value<'_>| matches!(value, Value::External { path, .. } if path.contains("RawShape") || path.contains("ZodObject"));
    !values.is_empty() && values.iter().all(|value| is_shape(value) || is_object_schema(value) || is_typed_so(value))
}

/// A union or the like, for which the old SDK listed no parameters.
fn is_other_schema(value: &Value<'_>) -> bool {
    built_with_zod(value).is_some_and(|path| path.ends_with("()")) && !is_object_schema(value)
}

/// The file's name for zod, which is imported if need be.
fn z<'a>(cx: &mut Context<'a>, file: &'a File) -> String {
    let is_zod_itself = |name: Node<'a>| {
        let statement = name.statement().filter(|statement| statement.is("import_statement"));
        let is_type = [statement, name.parent()].into_iter().flatten().any(|node| node.token("type").is_some());
        let module = statement.and_then(|node| node.field("source")?.string());
        !is_type && module.and_then(|module| flavour_of(cx.package(file), module)) == Some(Flavour::V4)
    };
    if file.spelled("z").next().is_some_and(is_zod_itself) { "z".to_owned() } else { cx.import(file, "zod", "z") }
}

/// The helper for a configuration that has schemas which the new SDK would refuse, or send differently.
pub(crate) fn config_adapter<'a>(cx: &Context<'a>, config: Node<'a>) -> Option<&'static Helper> {
    let values = cx.program.values(config);
    let schemas: Vec<_> =
        ["inputSchema", "outputSchema", "argsSchema"].iter().flat_map(|key| cx.program.members(&values, key)).collect();
    match flavour(cx, config, || schemas.clone()) {
        _ if schemas.is_empty() && !values.is_empty() => None,
        Flavour::V4 if !config.file().is_typescript() || schemas.iter().all(is_object_schema) => None,
        Flavour::V4 if are_objects(&schemas) => Some(&api::ZOD4_CONFIG_CAST),
        other => Some(&helpers_of(other).config),
    }
}

/// The new SDK finds a completer only inside `optional()`: `completable(x.optional(), f)` would complete nothing.
fn invert_optional_completables<'a>(cx: &mut Context<'a>, schema: Node<'a>) {
    if !schema.text().contains("completable") {
        return;
    }
    for call in schema.descendants().filter_map(Node::call).filter(|call| call.callee.text().contains("completable")) {
        let Some(optional) = call.argument(0).and_then(Node::call).filter(|_| cx.sdk_path(call.callee).is_some())
        else {
            continue;
        };
        if let Some((inner, "optional")) = optional.method() {
            cx.edit(inner.file(), crate::edit::Edit::delete(inner.end()..optional.node.end()));
            cx.after(call.node, ".optional()");
        }
    }
}

/// Whether the short adapter will do: this is surely a shape, and it is converted once and validated without waiting.
fn is_plain_shape<'a>(cx: &Context<'a>, schema: Node<'a>, wanted: Wanted) -> bool {
    let is_shape_itself = || {
        // A type may share the shape's name.
        let mut values = cx.program.values(schema);
        values.retain(|value| !matches!(value, Value::Type(_)));
        let is_taken_from_a_schema =
            wanted == Wanted::Shape && schema.member().is_some_and(|(_, name)| name == "shape");
        is_taken_from_a_schema || (values.len() == 1 && is_always_given(schema) && values.iter().all(is_shape))
    };
    *cx.has_plain_schemas.get_or_init(|| {
        // zod's own Standard Schema tries a check without waiting first, and so would run an async one twice.
        let is_async = |call: &Call<'a>| {
            let mut checks = call.arguments.iter().flat_map(|argument| cx.program.functions(*argument));
            checks.any(|check| check.token("async").is_some())
        };
        let mut checks =
            ["refine", "superRefine", "transform", "preprocess"].into_iter().flat_map(|name| cx.program.calls_to(name));
        !cx.program.mentions(&["StreamableHTTPServerTransport"]) && !checks.any(|call| is_async(&call))
    }) && is_shape_itself()
}

/// Whether the adapter of this file's schemas lacks zod's own methods. That of zod 3 has them.
pub(crate) fn hides_methods(cx: &Context<'_>, file: &File) -> bool {
    !matches!(cx.zod_flavour(file), Some(Flavour::V3 | Flavour::V4))
}
