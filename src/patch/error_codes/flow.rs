//! Where a value goes: into an error that is sent, into a comparison, or into a name.
//!
//! The three grammars name their nodes differently and never clash, so one table serves them all.

use tree_sitter::Node;

use super::codes::has_any;
use crate::lang::words::words;
use crate::syntax::NodeExt;

const TRANSPARENT: &[&str] = &[
    "parenthesized_expression",
    "as_expression",
    "satisfies_expression",
    "type_assertion",
    "non_null_expression",
    "literal_element",
    "type_conversion_expression",
    "computed_property_name",
];
pub(super) const CHOICES: &[&str] = &["ternary_expression", "conditional_expression"];
const TESTS_A_VALUE: &[&str] = &[
    "comparison_operator",
    "switch_case",
    "expression_case",
    "subscript",
    "subscript_expression",
    "index_expression",
    "literal_type",
    "assert_statement",
];
const COLLECTIONS: &[&str] = &["array", "list", "tuple", "set", "literal_value"];
const FUNCTIONS: &[&str] = &[
    "function_declaration",
    "function_expression",
    "arrow_function",
    "method_definition",
    "function_definition",
    "method_declaration",
    "func_literal",
];
const BLOCKS: &[&str] = &["statement_block", "block", "class_body", "statement_list", "switch_case"];
const CODE_FIELDS: &[&str] = &["code", "errorcode", "errcode", "rpccode", "jsonrpccode"];
const SENDING_WORDS: &[&str] =
    &["err", "exception", "fault", "fail", "reject", "respon", "reply", "send", "raise", "throw", "super", "init"];
const TESTING_WORDS: &[&str] =
    &["is", "has", "assert", "expect", "equal", "match", "matches", "include", "contain", "get", "check", "to"];

pub(super) enum Flow<'t> {
    /// It becomes the code of the error that this node builds.
    Sent(Node<'t>),
    /// It is compared, matched or looked up.
    Received,
    /// A constant, an enum member or an entry of a table of codes.
    Named {
        name: Node<'t>,
        declaration: Node<'t>,
    },
    /// Other values are computed from it.
    Computed,
    Unknown,
}

pub(super) fn is_function(node: &Node<'_>) -> bool {
    FUNCTIONS.contains(&node.kind())
}

/// The part of a dotted name after the last dot.
pub(super) fn last_word(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name).trim_matches(['"', '\''])
}

pub(super) fn callee(call: Node<'_>) -> Option<Node<'_>> {
    call.field("function").or(call.field("constructor")).or(call.field("type"))
}

pub(super) fn follow<'t>(mut value: Node<'t>, text: &str) -> Flow<'t> {
    while let Some(parent) = value.parent() {
        let is_part = |field: &str| parent.field(field) == Some(value);
        let operator = parent.field("operator").map(|operator| operator.kind()).unwrap_or_default();
        value = match parent.kind() {
            kind if TRANSPARENT.contains(&kind) || CHOICES.contains(&kind) => parent,
            kind if TESTS_A_VALUE.contains(&kind) || kind.ends_with("_pattern") || COLLECTIONS.contains(&kind) => {
                return Flow::Received;
            }
            "binary_expression" | "binary_operator" | "boolean_operator" => match operator {
                "??" | "||" | "or" => parent,
                "==" | "===" | "!=" | "!==" | "<" | "<=" | ">" | ">=" => return Flow::Received,
                _ => return Flow::Computed,
            },
            "expression_list"
                if parent.parts().len() == 1
                    || parent.parent().is_some_and(|case| case.kind() == "expression_case") =>
            {
                parent
            }
            // `Code.NOT_FOUND` stands for its member, and so does `.value` or `.code` after it.
            "member_expression" | "attribute" | "selector_expression" => match last_word(parent.text(text)) {
                "value" | "code" | "Code" => parent,
                _ if value.end_byte() == parent.end_byte() => parent,
                _ => return Flow::Unknown,
            },
            "pair" | "keyed_element" if is_part("key") => return Flow::Received,
            "arguments" | "argument_list" => match parent.parent() {
                Some(call) if parent.parts().len() == 1 && is_conversion(call, text) => call,
                Some(call) => return through_call(call, text),
                None => break,
            },
            _ => return through_binding(parent, value, text),
        };
    }
    Flow::Unknown
}

fn is_conversion(call: Node<'_>, text: &str) -> bool {
    let name = callee(call).map(|callee| last_word(callee.text(text))).unwrap_or_default();
    matches!(name, "int" | "int32" | "int64" | "Number" | "Code" | "ErrorCode")
}

fn through_call<'t>(call: Node<'t>, text: &str) -> Flow<'t> {
    let path = callee(call).map(|callee| callee.text(text)).unwrap_or_default();
    let name = last_word(path);
    let verb = words(name).into_iter().next().unwrap_or_default();
    let is_verb = |word: &&str| verb == *word || verb.strip_suffix('s') == Some(word);
    if TESTING_WORDS.iter().any(is_verb) || has_any(path, &["assert", "expect"]) {
        return Flow::Received;
    }
    if has_any(name, SENDING_WORDS) { Flow::Sent(call) } else { Flow::Unknown }
}

/// A value given to a field, a keyword, a variable or a constant.
fn through_binding<'t>(binding: Node<'t>, value: Node<'t>, text: &str) -> Flow<'t> {
    let is_value = ["value", "right"].iter().any(|field| binding.field(field) == Some(value));
    let name = ["name", "key", "left", "pattern"].iter().find_map(|field| binding.field(field));
    let (Some(name), true) = (name, is_value) else { return Flow::Unknown };
    if !CODE_FIELDS.contains(&words(last_word(name.text(text))).concat().as_str()) {
        return if binding.kind() == "keyword_argument" {
            Flow::Unknown
        } else {
            Flow::Named { name, declaration: binding }
        };
    }
    if !matches!(binding.kind(), "pair" | "keyed_element" | "keyword_argument") {
        return through_code_variable(binding, name);
    }
    let Some(fields) = binding.parent() else { return Flow::Unknown };
    let outer = fields.parent().unwrap_or(fields);
    let call = if outer.kind() == "arguments" || outer.kind() == "argument_list" {
        outer.parent().unwrap_or(outer)
    } else {
        outer
    };
    match (callee(call), through_call(call, text)) {
        (Some(_), Flow::Received) => Flow::Received,
        (Some(_), _) => Flow::Sent(call),
        (None, _) => Flow::Sent(fields),
    }
}

/// A variable called `code` is a constant at the top of a module, and a part of an error anywhere else.
fn through_code_variable<'t>(binding: Node<'t>, name: Node<'t>) -> Flow<'t> {
    let is_local = binding.ancestors().any(|node| is_function(&node) || node.kind().starts_with("class"));
    let block = binding.ancestors().find(|node| BLOCKS.contains(&node.kind()));
    match block {
        // In a short block, the message is assigned in a neighbouring statement.
        Some(block) if is_local && block.parts().len() <= 4 => Flow::Sent(block),
        Some(_) if is_local => Flow::Sent(binding),
        _ => Flow::Named { name, declaration: binding },
    }
}
