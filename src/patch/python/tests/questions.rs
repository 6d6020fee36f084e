//! Questions, notifications and session state. `e2e/python/questions.rs` runs them.

use super::{APP, OLD_MCP, patch};
use crate::patch::Status;

const TOOL: &str = "@app.tool()\nasync def drop(name: str, ctx: Context):\n";

#[track_caller]
fn assert_becomes(source: &str, expected: &str) {
    let result = patch(&[OLD_MCP, ("a.py", &format!("{APP}class Sure: ...\n{source}\n"))]);
    result.assert_has("a.py", expected);
    assert_eq!(result.status(), Status::Migrated, "{:?}", result.open());
}

#[test]
fn only_a_question_that_comes_before_everything_else_becomes_a_resolver() {
    let question = "    sure = await ctx.elicit(f'{name}?', Sure)\n    return sure\n";
    assert_becomes(
        &format!("{TOOL}{question}"),
        "drop(name: str, sure: Annotated[ElicitationResult[Sure], Resolve(ask_drop)]):\n    return",
    );
    for body in [
        format!("    log(name)\n{question}"),
        question.replace("{name}", "{count()}"),
        question.replace("{name}", "{total}"),
    ] {
        assert_becomes(&format!("{TOOL}{body}"), "app.middleware.append(ask_by_retry)");
    }
}

#[test]
fn a_question_that_cannot_wait_for_a_retry_is_left_or_holds() {
    let status =
        |body: &str| patch(&[OLD_MCP, ("vercel.json", "{}"), ("a.py", &format!("{APP}{TOOL}{body}\n"))]).status();
    let asked = "    try:\n        await ctx.elicit('Sure?', Sure)\n    except Exception:\n";
    assert_eq!(status(&format!("{asked}        return 'kept'")), Status::Partial);
    assert_eq!(status(&format!("{asked}        pass\n    delete(name)")), Status::Held);
}

#[test]
fn a_change_is_also_published() {
    assert_becomes(
        &format!("{TOOL}    await ctx.session.send_resource_updated(name)"),
        "(name)\n    await ctx.notify_resource_updated(name)",
    );
}

#[test]
fn on_stdio_the_process_is_the_session() {
    let tool = format!("carts = {{}}\n{TOOL}    carts[ctx.session] = name\n");
    assert_becomes(&format!("{tool}app.run()"), "carts[SESSION_ID] = name");
    for ending in ["app.run(transport)", "app.run()\nfor session in carts: ..."] {
        assert_eq!(patch(&[OLD_MCP, ("a.py", &format!("{APP}{tool}{ending}\n"))]).status(), Status::Held, "{ending}");
    }
}
