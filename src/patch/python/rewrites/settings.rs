//! HTTP settings that are assigned just before the server starts.
//!
//! ```text
//! app.settings.port = args.port   ->   app.run("sse", port=args.port)
//! app.run("sse")
//! ```

use super::http::{FIRST_HOST_CHECK, Serving};
use crate::edit::{Edit, lines};
use crate::lang::python::{Node, delete_lines};
use crate::patch::python::context::Context;
use crate::patch::python::scan::Scan;

/// `server.settings.name = value`.
struct Assignment<'a> {
    statement: Node<'a>,
    server: Node<'a>,
    name: &'a str,
    value: Node<'a>,
}

impl<'a> Assignment<'a> {
    fn new(settings: Node<'a>) -> Option<Self> {
        let member = settings.member()?;
        let assignment = member.as_field("assignment", "left")?;
        let statement = assignment.inside("expression_statement").filter(|statement| statement.starts_line())?;
        let value =
            assignment.field("right").filter(|value| !value.text().contains('\n') && !value.is("assignment"))?;
        Some(Self { statement, server: settings.object()?, name: member.name(), value })
    }
}

/// Moves each use of `settings` into the call below it. Returns false, having changed nothing, unless all can move.
pub(super) fn move_assignments<'a>(
    scan: &Scan<'a>,
    uses: &[Node<'a>],
    serving: &[Serving<'a>],
    cx: &mut Context<'a>,
) -> bool {
    let Some(assignments) = uses.iter().map(|settings| Assignment::new(*settings)).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let over_http = serving.iter().filter(|serving| !serving.is_stdio());
    let groups: Vec<(&Serving, Vec<&Assignment>)> =
        over_http.map(|serving| (serving, above(serving, &assignments))).collect();
    let is_complete = groups.iter().map(|(_, group)| group.len()).sum::<usize>() == assignments.len();
    if !is_complete || groups.iter().any(|(_, group)| group.is_empty()) {
        return false;
    }
    for (serving, group) in groups {
        let mut arguments: Vec<String> = group.iter().map(|set| format!("{}={}", set.name, set.value.text())).collect();
        let value_of =
            |name: &str| group.iter().find(|set| set.name == name).map(|set| scan.project.constant(set.value));
        let is_local =
            |host: Node| host.string().is_some_and(|host| matches!(host.text(), "127.0.0.1" | "localhost" | "::1"));
        // The old constructor turned the check of `Host` on, and a later change of the address left it on.
        let leaves_localhost = value_of("host").is_some_and(|host| !is_local(host));
        if leaves_localhost && value_of("transport_security").is_none() && !scan.mcp.is_below(FIRST_HOST_CHECK) {
            arguments.push(cx.spell(serving.call.code, "transport_security=<compat.LOCALHOST_ONLY>"));
        }
        let (text, first, call) = (serving.call.code.source.text, group[0].statement, &serving.call);
        let last = group[group.len() - 1].statement;
        let has_comment = text[first.start()..lines::line_end(text, last.end())].contains('#');
        let mut edits = vec![call.append(&arguments)];
        if has_comment {
            edits.extend(group.iter().map(|set| {
                Edit::delete(
                    lines::line_start(text, set.statement.start())..lines::line_end(text, set.statement.end()) + 1,
                )
            }));
        } else {
            edits.push(delete_lines(text, first.start()..last.end()));
        }
        cx.fix(first, "HTTP settings are now given where the server is started.", edits);
    }
    true
}

/// The assignments directly above a serving call, as far as it takes them.
fn above<'s, 'a>(serving: &Serving<'a>, assignments: &'s [Assignment<'a>]) -> Vec<&'s Assignment<'a>> {
    let (call, statement) = (&serving.call, serving.call.code.statement());
    let earlier: Vec<Node> =
        statement.parent().into_iter().flat_map(Node::children).take_while(|other| *other < statement).collect();
    let is_taken = |set: &&Assignment| {
        serving.takes(set.name) && call.function.object().is_some_and(|server| server.text() == set.server.text())
    };
    let assignment_at = |other: &Node<'a>| assignments.iter().filter(is_taken).find(|set| set.statement == *other);
    let mut found: Vec<&Assignment> = earlier.iter().rev().map_while(assignment_at).collect();
    found.reverse();
    let is_repeated = found.iter().any(|set| found.iter().filter(|other| other.name == set.name).count() > 1);
    if is_repeated || call.splat().is_some() { Vec::new() } else { found }
}
