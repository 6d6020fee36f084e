//! What a word is used for, from the syntax around it. The three languages differ only in their node names.

use tree_sitter::{Node, Tree};

use crate::lang::words::words;
use crate::syntax::NodeExt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role<'t> {
    /// A case label, one side of a comparison, or the name under which a handler is registered.
    Selects,
    /// A key being given a value in a literal.
    Key,
    /// The key of a look-up or a store in this object, such as a set of headers.
    Accesses(&'t str),
    /// The value of the constant with this name.
    Defines(&'t str),
    /// The method of an outgoing message.
    Sent,
}

/// Functions that take a method's name and its handler, in lower case and without underscores.
const REGISTRARS: &[&str] = &["on", "onrequest", "method", "addmethod", "route", "handle", "handler", "addhandler"];
const SENDERS: &[&str] = &["send", "request", "notify", "notification"];
const ACCESSORS: &[&str] = &["get", "getheader", "header", "set", "setheader", "sendheader", "add"];

/// Each place where `word` is a whole string or name, with its role there.
pub(super) fn roles<'t>(tree: &'t Tree, text: &'t str, word: &str) -> Vec<(Node<'t>, Role<'t>)> {
    let whole = |(start, _): (usize, &str)| {
        let range = start..start + word.len();
        let node = tree
            .root_node()
            .descendant_for_byte_range(range.start, range.end)
            .filter(|found| found.byte_range() == range)?;
        let node = std::iter::successors(Some(node), |node| node.parent().filter(|parent| wraps(*parent, *node, text)))
            .last()?;
        Some((node, role(node, text)?))
    };
    text.match_indices(word).filter_map(whole).collect()
}

/// Whether `parent` means no more than `child`.
fn wraps(parent: Node<'_>, child: Node<'_>, text: &str) -> bool {
    match parent.kind() {
        "string" | "template_string" | "interpreted_string_literal" | "raw_string_literal" => {
            parent.text(text).len() <= child.text(text).len() + 3
        }
        // `Methods.INITIALIZE`, and Python's `Methods.INITIALIZE.value`.
        "member_expression" | "attribute" | "selector_expression" | "dotted_name" => {
            parent.end_byte() == child.end_byte() || parent.text(text).ends_with(".value")
        }
        // `method in ("tools/list", "list_tools")`
        "tuple" | "list" | "set" => parent.parent().is_some_and(|outer| outer.kind() == "comparison_operator"),
        kind => matches!(
            kind,
            "literal_element"
                | "expression_list"
                | "case_pattern"
                | "union_pattern"
                | "parenthesized_expression"
                | "computed_property_name"
                | "as_expression"
        ),
    }
}

fn role<'t>(node: Node<'t>, text: &'t str) -> Option<Role<'t>> {
    let parent = node.parent()?;
    let is_first = parent.parts().first() == Some(&node);
    let first = || parent.parts().first().map(|first| first.text(text));
    match parent.kind() {
        "switch_case" | "expression_case" | "case_clause" => Some(Role::Selects),
        "binary_expression" | "comparison_operator" => {
            matches!(parent.child(1)?.kind(), "==" | "===" | "in").then_some(Role::Selects)
        }
        "pair" | "keyed_element" | "keyword_argument" if is_first => Some(Role::Key),
        "method_definition" if parent.parent()?.kind() == "object" => Some(Role::Key),
        "object" => Some(Role::Key),
        "pair" | "keyed_element" | "keyword_argument" | "assignment" | "variable_declarator"
            if first()?.trim_matches(['"', '\'']).eq_ignore_ascii_case("method") =>
        {
            Some(Role::Sent)
        }
        "variable_declarator" | "enum_assignment" | "const_spec" | "var_spec" | "assignment" | "pair" if !is_first => {
            let is_constant = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            first().filter(is_constant).map(Role::Defines)
        }
        "subscript" | "subscript_expression" | "index_expression" if !is_first => first().map(Role::Accesses),
        "arguments" | "argument_list" if is_first => {
            let function = parent.parent()?.field("function")?.text(text);
            let (object, name) = function.rsplit_once('.').unwrap_or(("", function));
            let words = words(name);
            let name = words.concat();
            let sends = words.iter().any(|word| SENDERS.contains(&word.as_str()));
            if REGISTRARS.contains(&name.as_str()) || name.starts_with("register") {
                Some(Role::Selects)
            } else if sends && name != "sendheader" {
                Some(Role::Sent)
            } else {
                ACCESSORS.contains(&name.as_str()).then_some(Role::Accesses(object))
            }
        }
        _ => None,
    }
}
