//! Gives a handler's own parameter the old context, when its type or its pattern cannot follow the new one.

use crate::edit::Edit;
use crate::lang::typescript::Node;
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::typescript::compat::api;
use crate::patch::typescript::context::Context;
use crate::patch::typescript::sdk::SERVER;

/// `(args, extra: Own) => { …` becomes `(args, context) => { const extra: Own = flatContext(context); …`.
pub(super) fn rebind<'a>(cx: &mut Context<'a>, parameter: Node<'a>) {
    let Some((function, declaration)) = parameter.function().zip(parameter.parent()) else { return };
    let (file, style) = (parameter.file(), parameter.file().style());
    let is_unused = parameter.is("identifier") && parameter.references().is_empty();
    if let Some(written) = parameter.annotation()
        && is_unused
    {
        cx.release(written);
        return cx.replace(written, "unknown");
    }
    let Some(body) = function.field("body").filter(|_| !declaration.is_function()) else {
        return cx.hold(
            &SDK_API_CHANGED,
            parameter,
            "The handler's context has a new shape. Read `mcpReq` and `http` from it.",
        );
    };
    let (name, adapter) = (
        if file.uses_name("context") { "mcpContext" } else { "context" }.to_owned(),
        cx.helper(file, &api::FLAT_CONTEXT),
    );
    let typed = if file.is_typescript() {
        format!("{name}: {}", cx.import_type(file, SERVER, "ServerContext"))
    } else {
        name.clone()
    };
    let annotation = declaration.field("type");
    let indent = body
        .first()
        .filter(|inner| inner.starts_line())
        .map_or(format!("{}{}", body.indentation(), style.indent), |node| node.indentation().to_owned());
    // The old pattern and type stay where they are, so the edits within them do too: the text around them moves.
    let between = &file.text()[declaration.end()..body.start()];
    let end = annotation.unwrap_or(parameter).end();
    let (opening, rest) = match body.of_kind("statement_block").and(body.token("{")) {
        Some(brace) => (brace.end(), String::new()),
        None => (body.start(), format!("\n{indent}return ")),
    };
    cx.before(declaration, format!("{typed}{between}{{\n{indent}const "));
    if let Some(mark) = declaration.token("?") {
        cx.replace(mark, "");
    }
    cx.edit(file, Edit::replace(end..opening, format!(" = {adapter}({name}){}{rest}", style.semicolon)));
    if !rest.is_empty() {
        cx.after(body, format!("{}\n{}}}", style.semicolon, function.indentation()));
    }
}
