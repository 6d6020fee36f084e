//! Calls and parameter lists in one shape, and edits of them that keep their layout.

use super::Node;
use crate::edit::{Edit, lines};

#[derive(Clone, Debug)]
pub(crate) struct Call<'a> {
    pub(crate) code: Node<'a>,
    pub(crate) function: Node<'a>,
    list: Node<'a>,
    /// As written: a keyword argument is one item, with its name.
    pub(crate) arguments: Vec<Node<'a>>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(code: Node<'a>) -> Option<Self> {
        let (function, list) = code.is("call").then(|| code.field("function").zip(code.field("arguments")))??;
        let arguments = if list.is("argument_list") { list.parts() } else { vec![list] };
        Some(Self { code, function, list, arguments })
    }

    /// The call of `function`, or of `function[T]`.
    pub(crate) fn of(function: Node<'a>) -> Option<Self> {
        let direct = function.as_field("call", "function");
        Self::new(direct.or_else(|| function.subscript()?.as_field("call", "function"))?)
    }

    /// The call that `value` is passed to.
    pub(crate) fn taking(value: Node<'a>) -> Option<Self> {
        let argument = value.as_field("keyword_argument", "value").unwrap_or(value);
        Self::new(argument.parent().filter(|list| list.is("argument_list"))?.parent()?)
    }

    /// Whether it calls a method of `super()`.
    pub(crate) fn is_super(&self) -> bool {
        self.function.object().and_then(Self::new).is_some_and(|call| call.function.text() == "super")
    }

    /// The arguments whose position is known.
    pub(crate) fn positional(&self) -> Vec<Node<'a>> {
        let is_plain = |code: &Node| !matches!(code.kind(), "keyword_argument" | "list_splat" | "dictionary_splat");
        self.arguments.iter().copied().take_while(is_plain).collect()
    }

    /// Each `name=value`, whole.
    pub(crate) fn keywords(&self) -> impl Iterator<Item = Node<'a>> {
        self.arguments.iter().copied().filter(|code| code.is("keyword_argument"))
    }

    pub(crate) fn keyword(&self, name: &str) -> Option<Node<'a>> {
        self.keywords().find(|keyword| keyword.name() == name)
    }

    pub(crate) fn keyword_value(&self, name: &str) -> Option<Node<'a>> {
        self.keyword(name)?.field("value")
    }

    /// The value given for a parameter, by position or by name.
    pub(crate) fn argument(&self, position: usize, name: &str) -> Option<Node<'a>> {
        self.keyword_value(name).or_else(|| self.positional().get(position).copied())
    }

    /// The first `*args` or `**kwargs`.
    pub(crate) fn splat(&self) -> Option<Node<'a>> {
        self.arguments.iter().copied().find(|code| matches!(code.kind(), "list_splat" | "dictionary_splat"))
    }

    /// Adds arguments at the end, each on its own line when the others are.
    pub(crate) fn append(&self, new: &[String]) -> Edit {
        let Some(last) = self.arguments.last() else { return Edit::insert(self.list.start() + 1, new.join(", ")) };
        if !last.starts_line() {
            return Edit::insert(last.end(), format!(", {}", new.join(", ")));
        }
        let (text, gap) = (last.source.text, format!(",\n{}", last.indentation()));
        let line_end = lines::line_end(text, last.end());
        let closes_below = line_end < self.list.end();
        if closes_below && text[last.end()..].starts_with(',') {
            return Edit::insert(line_end, format!("{}{},", &gap[1..], new.join(&gap)));
        }
        Edit::insert(last.end(), format!("{gap}{}{}", new.join(&gap), if closes_below { "," } else { "" }))
    }
}

/// Deletes some `items` of a comma-separated list, each with its comma, and with its line when it has one.
pub(crate) fn delete_items(items: &[Node], unwanted: &[Node]) -> Vec<Edit> {
    let kept = items.iter().rposition(|item| !unwanted.contains(item));
    let mut edits: Vec<Edit> = Vec::new();
    for (index, item) in items.iter().enumerate().filter(|(_, item)| unwanted.contains(item)) {
        let (source, after) = (item.source.text, &item.source.text[item.end()..]);
        let past_comma = after.trim_start_matches(' ').strip_prefix(',').map(|rest| rest.trim_start_matches(' '));
        let end = past_comma.map_or(item.end(), |rest| source.len() - rest.len());
        let rest_of_line = source[end..lines::line_end(source, end)].trim_start();
        let previous_end = index.checked_sub(1).map(|previous| items[previous].end());
        let is_past_last_kept = kept.is_some_and(|kept| index > kept);
        let mut range = match previous_end {
            _ if item.starts_line() && (rest_of_line.is_empty() || rest_of_line.starts_with('#')) => {
                lines::whole_lines(source, item.start()..lines::line_end(source, end))
            }
            Some(from) if is_past_last_kept && !source[from..item.start()].contains('#') => from..item.end(),
            _ => item.start()..end,
        };
        range.start = range.start.max(edits.last().map_or(0, |edit| edit.range.end));
        edits.push(Edit::delete(range));
    }
    edits
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter<'a> {
    pub(crate) code: Node<'a>,
    /// With its stars, when it has any.
    pub(crate) name: &'a str,
    pub(crate) annotation: Option<Node<'a>>,
}

/// The parameters of a function or a lambda.
pub(crate) fn parameters(function: Node<'_>) -> Vec<Parameter<'_>> {
    let listed = function.field("parameters").map(Node::parts).unwrap_or_default();
    let named = listed.into_iter().filter(|code| !code.kind().ends_with("_separator"));
    named
        .map(|code| {
            let first = code.first().filter(|_| code.kind().ends_with("parameter"));
            Parameter { code, name: first.unwrap_or(code).text(), annotation: code.field("type") }
        })
        .collect()
}
