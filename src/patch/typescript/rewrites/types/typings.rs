//! Changes that matter only to the compiler: types that the new SDK spells differently or checks more strictly.
//!
//! ```diff
//! -type Listed = z.infer<typeof ToolSchema>;
//! +type Listed = Tool;
//! ```

use crate::lang::typescript::{File, Node, Value};
use crate::patch::typescript::context::{Context, flavour};
use crate::patch::typescript::sdk::{self, SERVER};

const NO_LONGER_GENERIC: [&str; 3] = ["RequestHandlerExtra", "Server", "Client"];
const TAKES_ANYTHING: [&str; 6] = ["expect", "JSON.stringify", "console.log", "console.error", ".parse", ".safeParse"];

pub(crate) fn rewrite(cx: &mut Context<'_>) {
    for file in cx.old_files.clone().into_iter().filter(|file| file.is_typescript()) {
        inferred_types(cx, file);
    }
    discard_callback_results(cx);
    keep_structured_content_open(cx);
    for name in NO_LONGER_GENERIC {
        for file in cx.program.files_containing(&[&format!("{name}<")]) {
            let is_it = |node: &Node<'_>| node.member().map_or(node.text(), |(_, last)| last) == name;
            let named =
                file.nodes("type_arguments").filter_map(Node::parent).filter_map(|node| Some((node, node.first()?)));
            let generics = named.filter(|(_, it)| is_it(it) && cx.sdk_path(*it).as_deref() == Some(name));
            generics.collect::<Vec<_>>().into_iter().for_each(|(generic, _)| cx.drop_type_arguments(generic));
        }
    }
}

/// A result's `structuredContent` was a record and is now `unknown`. Where code looks into it, a cast says what it was.
fn keep_structured_content_open(cx: &mut Context<'_>) {
    let is_typed_by_sdk = |result| {
        let paths = cx.sdk_paths(result);
        paths.iter().any(|path| path.starts_with("CallToolResult") || path.starts_with("Client()."))
    };
    let is_cast = |value: Node<'_>| value.inside("as_expression").is_some();
    let takes_anything = |callee: &str| TAKES_ANYTHING.iter().any(|name| callee.ends_with(name));
    let reads = cx.program.files_where(looks_into_structured_content).into_iter().filter(|file| file.is_typescript());
    let reads = reads.flat_map(|file| file.accesses("structuredContent"));
    for read in reads.filter(|read| read.first().is_some_and(is_typed_by_sdk)).collect::<Vec<_>>() {
        let whole = read.inside("non_null_expression").unwrap_or(read);
        let Some(outer) = whole.parent() else { continue };
        let is_optional = outer.field("optional_chain").or(outer.token("?.")).or(outer.token("??")).is_some();
        let record = format!("Record<string, unknown>{}", if is_optional { " | undefined" } else { "" });
        match outer.kind() {
            "member_expression" | "subscript_expression" | "spread_element" => cx.cast_in_parentheses(whole, &record),
            // The project's own cast already says what it is.
            "binary_expression" if outer.inside("parenthesized_expression").is_some_and(is_cast) => {}
            "binary_expression" if is_optional || outer.token("||").or(outer.token("in")).is_some() => {
                cx.cast_in_parentheses(whole, &record);
            }
            "variable_declarator" | "return_statement" => cx.after(whole, format!(" as {record}")),
            "arguments" if !whole.passed().is_some_and(|(call, _)| takes_anything(call.callee.text())) => {
                cx.after(whole, format!(" as {record}"));
            }
            _ => {}
        }
    }
}

/// A cheap look at the text: most files only write the field, or cast it themselves.
fn looks_into_structured_content(text: &str) -> bool {
    text.split(".structuredContent").skip(1).any(|rest| !rest.starts_with(" as ") && !rest.starts_with(" = "))
}

/// The session callbacks could return anything, as `(id) => sessions.set(id, transport)` does. Now they are awaited.
fn discard_callback_results(cx: &mut Context<'_>) {
    for transport in cx.constructions("StreamableHTTPServerTransport") {
        let options = transport.argument(0).filter(|node| node.file().is_typescript());
        for name in ["onsessioninitialized", "onsessionclosed"] {
            let Some(body) = options.and_then(|node| node.bare().property(name)?.field("body")) else { continue };
            let method = body.bare().call().and_then(|call| call.method()).map_or("", |(_, name)| name);
            let has_value = matches!(body.bare().kind(), "assignment_expression" | "update_expression")
                || body.bare().token("delete").is_some()
                || ["set", "add", "push", "delete"].contains(&method);
            // A store of the project's own may return a promise, which later releases already waited for.
            let is_own = body.bare().call().is_some_and(|call| !cx.program.functions(call.callee).is_empty());
            if has_value && !is_own && cx.package(body.file()).is_before(1, 16) {
                cx.wrap(body, "{ ", format!("{} }}", body.file().style().semicolon));
            }
        }
    }
}

/// `z.infer<typeof ToolSchema>` becomes `Tool`: the SDK's schemas are zod 4 now, whatever the project's `z` is.
fn inferred_types<'a>(cx: &mut Context<'a>, file: &'a File) {
    if !file.text().contains("typeof") {
        return;
    }
    for query in file.nodes("type_query") {
        let Some((schema, path)) = query.first().and_then(|schema| Some((schema, cx.sdk_path(schema)?))) else {
            continue;
        };
        let is_infer = |value: &Value<'_>| match value {
            Value::External { module, path, .. } => {
                flavour::is_zod(module) && ["infer", "output", "TypeOf"].iter().any(|node| path.ends_with(node))
            }
            _ => false,
        };
        let operator = query.inside("type_arguments").and_then(|node| node.parent()?.field("name"));
        let operator = operator.filter(|name| cx.program.values(*name).iter().any(is_infer));
        let (written, path) = match (path.strip_suffix("._type"), operator.and_then(Node::parent)) {
            (Some(path), _) => (query, path),
            (None, Some(generic)) => (generic, path.as_str()),
            (None, None) => continue,
        };
        let mut steps = path.split(".shape.");
        let Some(base) = steps.next().and_then(|item| item.strip_suffix("Schema")).filter(|_| !path.contains('('))
        else {
            continue;
        };
        let fields: String = steps.map(|field| format!("[{}]", file.style().string(field))).collect();
        let base = sdk::export_name("types", base, cx.package(file).oldest_sdk.as_ref());
        let local = cx.import_type(file, SERVER, base);
        cx.release(written);
        cx.replace(written, format!("{local}{fields}"));
        for name in [schema].into_iter().chain(operator.map(|node| node.first().unwrap_or(node))) {
            cx.drop_if_unused(name);
        }
    }
}
