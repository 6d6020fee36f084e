//! The old SDK's one error class became three, and two of its codes left the protocol's enum.
//!
//! ```diff
//! -error instanceof McpError && error.code === ErrorCode.RequestTimeout
//! +error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout
//! ```

use crate::lang::typescript::{File, Node, Value};
use crate::lang::words::words;
use crate::patch::model::rules::{OWN_CLIENT_CHANGED, SDK_API_CHANGED};
use crate::patch::typescript::context::Context;
use crate::patch::typescript::sdk::{CLIENT, SERVER};

/// Codes that the SDK now raises as `SdkError`, with the numbers that they had.
const LOCAL_CODES: [(&str, i32); 2] = [("ConnectionClosed", -32000), ("RequestTimeout", -32001)];

pub(crate) fn rewrite(cx: &mut Context<'_>) {
    for (name, number) in LOCAL_CODES {
        let path = format!("ErrorCode.{name}");
        let accesses =
            cx.program.accesses(name).into_iter().filter(|access| cx.sdk_path(*access).as_ref() == Some(&path));
        let (compared, sent): (Vec<_>, Vec<_>) = accesses.partition(|access| comparison(*access).is_some());
        for access in &sent {
            // A test stands in for the SDK, so it must raise what the code under test now looks for.
            let raising =
                access.passed().map(|(call, _)| call).filter(|_| access.file().is_test() && !compared.is_empty());
            match raising.filter(|call| cx.sdk_path(call.callee).as_deref() == Some("McpError")) {
                Some(call) => use_sdk_error(cx, *access, &[call.callee], name),
                None => keep_number(cx, *access, name, number),
            }
        }
        for access in compared {
            match sent.iter().any(|node| !node.file().is_test()) {
                true => {
                    let message = format!("The SDK now raises `SdkErrorCode.{name}`, and this project the old number.");
                    cx.hold(&SDK_API_CHANGED, access, message + " Test for both.");
                }
                false => compare_with_sdk_code(cx, access, name),
            }
        }
    }
    http_errors(cx);
    oauth_errors(cx);
    class_names(cx);
}

/// The `===` or `case` in which `operand` stands.
fn comparison(operand: Node<'_>) -> Option<Node<'_>> {
    let is_equality = |node: &Node<'_>| {
        node.field("operator").is_some_and(|operator| matches!(operator.kind(), "===" | "!==" | "==" | "!="))
    };
    operand.wrapped().parent().filter(|parent| is_equality(parent) || parent.is("switch_case"))
}

/// A code that the project sends stays the same on the wire.
fn keep_number<'a>(cx: &mut Context<'a>, access: Node<'a>, name: &str, number: i32) {
    let is_argument = access.passed().is_some_and(|(call, _)| cx.sdk_path(call.callee).is_some());
    let cast = if access.file().is_typescript() && !is_argument { " as number" } else { "" };
    cx.release(access);
    cx.replace(access, format!("{number} /* {name} */{cast}"));
}

/// `e instanceof McpError && e.code === ErrorCode.RequestTimeout` must now test for `SdkError`.
fn compare_with_sdk_code<'a>(cx: &mut Context<'a>, access: Node<'a>, name: &str) {
    let file = access.file();
    let is_logic =
        |node: &Node<'_>| matches!(node.kind(), "binary_expression" | "parenthesized_expression" | "unary_expression");
    let condition = access.ancestors().take_while(is_logic).last().unwrap_or(access);
    let is_class = |node: &Node<'a>| {
        node.role() == "right"
            && node.parent().is_some_and(|parent| parent.token("instanceof").is_some())
            && cx.sdk_path(*node).as_deref() == Some("McpError")
    };
    let guards: Vec<_> = condition.descendants().filter(is_class).collect();
    let is_guarded_elsewhere =
        guards.is_empty() && access.function().unwrap_or(file.root()).descendants().any(|item| is_class(&item));
    let is_protocol_code = |node: Node<'a>| {
        node.member().is_some_and(|(object, code)| {
            LOCAL_CODES.iter().all(|(local, _)| *local != code) && cx.sdk_path(object).as_deref() == Some("ErrorCode")
        })
    };
    if is_guarded_elsewhere || (!guards.is_empty() && condition.descendants().any(is_protocol_code)) {
        let message = format!(
            "`{name}` now arrives as an `SdkError` with `SdkErrorCode.{name}`, \
            and the other codes as a `ProtocolError`. Test for each class apart."
        );
        return cx.hold(&SDK_API_CHANGED, access, message);
    }
    use_sdk_error(cx, access, &guards, name);
}

/// Respells a code, and the classes that go with it.
fn use_sdk_error<'a>(cx: &mut Context<'a>, access: Node<'a>, classes: &[Node<'a>], name: &str) {
    let file = access.file();
    let home = if file.text().contains("/client") { CLIENT } else { SERVER };
    for old in classes {
        let class = cx.import(file, home, "SdkError");
        cx.release(*old);
        cx.replace(*old, class);
    }
    let codes = cx.import(file, home, "SdkErrorCode");
    cx.release(access);
    cx.replace(access, format!("{codes}.{name}"));
}

/// `StreamableHTTPError` kept the HTTP status in `code`; `SdkHttpError` keeps it in `status`.
fn http_errors(cx: &mut Context<'_>) {
    for class in cx.sdk_uses("StreamableHTTPError") {
        if class.called().is_some() || class.inside("extends_clause").is_some() {
            cx.hold(
                &SDK_API_CHANGED,
                class,
                "This class is now `SdkHttpError`, built as `new SdkHttpError(code, message, { status })`.",
            );
        }
        let Some(test) = class.inside("binary_expression").filter(|node| node.token("instanceof").is_some()) else {
            continue;
        };
        let Some((error, statement)) = test.field("left").zip(test.statement()) else { continue };
        let end = statement.field("consequence").map_or(statement.end(), Node::end);
        let reads = statement.descendants().filter(|node| (test.end()..end).contains(&node.start()));
        for read in reads
            .filter(|node| node.member().is_some_and(|(object, name)| name == "code" && object.text() == error.text()))
        {
            cx.rename_member(read, "status");
        }
    }
}

/// The client's OAuth flow throws one class now. The frozen copies of the old classes would still compile, and never match.
fn oauth_errors<'a>(cx: &mut Context<'a>) {
    let is_client = |file: &&File| {
        let text = file.text();
        !file.is_test()
            && (text.contains("/client/auth") || (text.contains("/client/") && text.contains("authProvider")))
    };
    if !cx.old_files.iter().any(is_client) {
        return;
    }
    let is_from_errors = |value: &Value<'a>| matches!(value, Value::External { module, .. } if cx.sdk.old_module(module) == Some("server/auth/errors"));
    let is_old_class = |name: Node<'a>| cx.program.values(name).iter().any(is_from_errors);
    let files = cx.program.files_containing(&["server/auth/errors"]).into_iter().filter(|file| !file.is_test());
    let tests =
        files.flat_map(|file| file.nodes("binary_expression")).filter(|test| test.token("instanceof").is_some());
    let classes = tests.filter_map(|test| test.field("right"));
    let classes: Vec<_> = classes.filter(|class| is_old_class(*class)).collect();
    // An error that the project makes itself, or whose old members it reads, still needs the old class.
    let is_still_used = |file: &&'a File| {
        let is_made = |node: Node<'a>| node.called().is_some() || node.inside("extends_clause").is_some();
        file.text().contains(".errorCode") || file.nodes("identifier").filter(|node| is_made(*node)).any(is_old_class)
    };
    let can_replace = !cx.program.files_containing(&["server/auth/errors"]).iter().any(is_still_used);
    for class in classes {
        if !can_replace || compare_oauth_code(cx, class).is_none() {
            let message = format!(
                "The new client never throws `{}`. For its errors, test for the client's `OAuthError` and compare `code`.",
                class.text()
            );
            cx.hold(&OWN_CLIENT_CHANGED, class, message);
        }
    }
}

/// `error instanceof InvalidGrantError` becomes `error instanceof OAuthError && error.code === "invalid_grant"`.
fn compare_oauth_code<'a>(cx: &mut Context<'a>, class: Node<'a>) -> Option<()> {
    let (file, test) = (class.file(), class.parent()?);
    let error = test.field("left")?.of_kind("identifier")?;
    let code = match cx.sdk_path(class)?.as_str() {
        "OAuthError" | "CustomOAuthError" => return None,
        "ServerError" => "server_error".to_owned(),
        name => words(name.strip_suffix("Error")?).join("_"),
    };
    let base = cx.import(file, CLIENT, "OAuthError");
    if test.inside("binary_expression").is_some() {
        cx.wrap(test, "(", ")");
    }
    cx.release(class);
    cx.replace(class, format!("{base} && {}.code === {}", error.text(), file.style().string(&code)));
    Some(())
}

/// `error.name === "McpError"`, unless the project has a class of its own by that name.
fn class_names(cx: &mut Context<'_>) {
    let files = cx.program.files_containing(&["\"McpError\"", "'McpError'"]);
    if files.is_empty()
        || !cx.program.files_containing(&["class McpError", "name = \"McpError\"", "name = 'McpError'"]).is_empty()
    {
        return;
    }
    for literal in
        files.into_iter().flat_map(|file| file.nodes("string")).filter(|node| node.string() == Some("McpError"))
    {
        let other = comparison(literal).and_then(|node| node.field("left")).and_then(|node| node.bare().member());
        if other.is_some_and(|(_, name)| name == "name") {
            cx.replace(literal, literal.file().style().string("ProtocolError"));
        }
    }
}
