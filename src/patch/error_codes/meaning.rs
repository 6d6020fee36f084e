//! Whether the code around a sent number shows what the number means.

use tree_sitter::Node;

use super::codes::{Code, NOT_FOUND, has_any};
use super::flow::{self, CHOICES};
use super::source::Source;
use crate::syntax::NodeExt;

const ABSENCE: &[&str] = &["notfound", "unknown", "nosuch", "notexist", "doesntexist", "noresource", "missingresource"];
/// What else applications use the number for.
const OTHER_MEANINGS: &[&str] = &[
    "denied",
    "forbid",
    "permi",
    "allow",
    "disallow",
    "authori",
    "unauthori",
    "authentic",
    "unauthentic",
    "token",
    "credential",
    "apikey",
    "initiali",
    "uninitiali",
    "session",
    "ratelimit",
    "quota",
    "timeout",
    "timedout",
    "locked",
    "blocked",
    "busy",
    "unavailable",
    "notready",
    "notconnected",
    "program",
    "executable",
    "binary",
    "command",
];
const HANDLER_SIGNS: &[&str] =
    &["resourcesread", "readresource", "resourcesreadrequest", "registerresource", "addresource", "resourcetemplate"];
const NOTHING: &[&str] = &["undefined", "null", "None", "nil", "not"];
/// How many lines above its test a lookup is searched for.
const LOOKUP_DISTANCE: usize = 100;
const LOOKUP_ERRORS: &[&str] = &["keyerror", "lookuperror", "notfound", "notexist", "enoent", "errnorows"];
const VERSION_SIGNS: &[&str] = &["protocolversion", "20260728", "20251125", "20250618", "legacy", "modern"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    Shown,
    /// Nothing speaks for the meaning or against it.
    Silent,
    Contradicted,
}

/// What the error built by `carrier` says about `code`.
pub(super) fn of_sent(code: &Code, carrier: Node<'_>, source: &Source<'_>) -> Evidence {
    let text = source.text;
    let in_handler = in_resource_handler(carrier, text);
    let library = flow::callee(carrier).and_then(|callee| callee.text(text).split('.').next());
    if !in_handler && library.is_some_and(|name| source.is_from_another_library(name)) {
        return Evidence::Contradicted;
    }
    let is_named = owner_names(carrier, text).any(|name| code.is_named_by(name));
    if *code != NOT_FOUND {
        return if is_named { Evidence::Shown } else { Evidence::Silent };
    }
    let strings = carrier.descendants().filter(|node| {
        matches!(
            node.kind(),
            "string_fragment" | "string_content" | "interpreted_string_literal_content" | "raw_string_literal_content"
        )
    });
    let message = strings.map(|node| node.text(text)).collect::<Vec<_>>().join(" ");
    if has_any(&message, &["resourcenotfound", "unknownresource", "nosuchresource"]) {
        return Evidence::Shown;
    }
    if has_any(&message, OTHER_MEANINGS) {
        return Evidence::Contradicted;
    }
    let says_absent = has_any(&message, ABSENCE) && (in_handler || has_any(&message, &["resource"]));
    if is_named || says_absent || (in_handler && follows_failed_lookup(carrier, text)) {
        return Evidence::Shown;
    }
    Evidence::Silent
}

/// The names of the error that `carrier` builds, and of the class, function or entry that it stands in.
fn owner_names<'s>(carrier: Node<'_>, text: &'s str) -> impl Iterator<Item = &'s str> {
    let declared =
        carrier.ancestors().filter_map(|node| node.field("name").or(node.field("key")).or(node.field("left")));
    flow::callee(carrier).into_iter().chain(declared).map(|name| name.text(text))
}

/// The text of a construct before the part that holds `inner`: a signature, a decorator, a condition, earlier arguments.
fn heading<'s>(outer: Node<'_>, inner: Node<'_>, text: &'s str) -> &'s str {
    let body = ["body", "consequence", "definition"].iter().find_map(|field| outer.field(field));
    let end = body.map_or(inner.start_byte(), |body| body.start_byte().min(inner.start_byte()));
    text.get(outer.start_byte()..end).unwrap_or_default()
}

/// The headings of the functions, registrations and branches that lead to `node`, innermost first.
fn headings<'t, 's>(node: Node<'t>, text: &'s str) -> impl Iterator<Item = (Node<'t>, &'s str)> {
    node.ancestors().zip(std::iter::once(node).chain(node.ancestors())).filter_map(move |(outer, inner)| {
        let is_else = || outer.children_by_field_name("alternative", &mut outer.walk()).any(|other| other == inner);
        match outer.kind() {
            "switch_case" | "expression_case" => Some((outer, outer.field("value")?.text(text))),
            "if_statement" if is_else() => None,
            "arguments" | "argument_list" if flow::is_function(&inner) => {
                let call = outer.parent()?;
                let callee = flow::callee(call)?.text(text);
                let start = flow::callee(call)?.end_byte() - flow::last_word(callee).len();
                Some((call, text.get(start.saturating_sub(1)..inner.start_byte())?))
            }
            "if_statement"
            | "elif_clause"
            | "case_clause"
            | "except_clause"
            | "decorated_definition"
            | "variable_declarator"
            | "pair" => Some((outer, heading(outer, inner, text))),
            _ => flow::is_function(&outer).then(|| (outer, heading(outer, inner, text))),
        }
    })
}

fn in_resource_handler(node: Node<'_>, text: &str) -> bool {
    headings(node, text).any(|(_, heading)| has_any(heading, HANDLER_SIGNS) || heading.contains(".resource("))
}

/// Whether the nearest branch is taken when looking something up by the request's URI fails.
fn follows_failed_lookup(carrier: Node<'_>, text: &str) -> bool {
    let mut branches = headings(carrier, text).take_while(|(node, _)| !flow::is_function(node));
    let Some((branch, condition)) =
        branches.find(|(node, _)| matches!(node.kind(), "if_statement" | "elif_clause" | "except_clause"))
    else {
        return false;
    };
    if has_any(condition, OTHER_MEANINGS) {
        return false;
    }
    if has_any(condition, LOOKUP_ERRORS) {
        return true;
    }
    let tested: Vec<&str> = names_in(condition).collect();
    let is_negated = condition.contains('!') || tested.iter().any(|name| NOTHING.contains(name));
    if !is_negated || condition.contains("!=") || condition.contains("is not") {
        return false;
    }
    let assigns_tested = |line: &str| {
        line.split_once('=').is_some_and(|(names, value)| {
            names_in(names).any(|name| tested.contains(&name)) && looks_up_uri(value) && !has_any(value, OTHER_MEANINGS)
        })
    };
    let function_start = branch.ancestors().find(flow::is_function).map_or(0, |function| function.start_byte());
    let mut lines_above = text[function_start..branch.start_byte()].lines().rev().take(LOOKUP_DISTANCE);
    looks_up_uri(condition) || lines_above.any(assigns_tested)
}

fn names_in(code: &str) -> impl Iterator<Item = &str> {
    code.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|name| !name.is_empty())
}

fn looks_up_uri(code: &str) -> bool {
    let searches = code.contains('[')
        || code.contains(" in ")
        || has_any(code, &["get", "has", "find", "lookup", "load", "exists"]);
    searches && has_any(code, &["uri"])
}

/// Whether the author already picks between the old and the new number.
pub(super) fn is_chosen_by_version(code: &Code, value: Node<'_>, source: &Source<'_>) -> bool {
    let tests_version = |node: Node<'_>| {
        let mut names = node.text(source.text).split(|character: char| !character.is_alphanumeric());
        source.says(node, VERSION_SIGNS)
            || names.any(|name| name.eq_ignore_ascii_case("era") || name.eq_ignore_ascii_case("version"))
    };
    let is_in_choice = value.ancestors().take_while(|node| !flow::is_function(node)).any(|node| match node.kind() {
        kind if CHOICES.contains(&kind) => source.says(node, code.successor()) && tests_version(node),
        "if_statement" => *code == NOT_FOUND && node.field("condition").is_some_and(tests_version),
        _ => false,
    });
    // An early return for one era leaves the other's number outside any branch.
    let has_both =
        |function: Node<'_>| source.says(function, code.new.as_slice()) && source.says(function, VERSION_SIGNS);
    is_in_choice || value.ancestors().find(flow::is_function).is_some_and(has_both)
}
