//! What a call returns.

use super::members::instances;
use super::{Question, Value, Values};
use crate::lang::typescript::{Call, Node, Program};

/// Functions that hand back their first argument, as far as its members go. Compilers emit the underscored ones.
const TRANSPARENT: [&str; 11] = [
    "__importStar",
    "__importDefault",
    "__toESM",
    "_interopRequireDefault",
    "_interopRequireWildcard",
    "Object.freeze",
    "Object.assign",
    "Promise.resolve",
    "Promise.all",
    "Array.from",
    "vi.mocked",
];

impl<'a> Program<'a> {
    pub(super) fn result(&self, call: &Call<'a>) -> Values<'a> {
        let module = || call.argument(0).map(|specifier| self.module(specifier)).unwrap_or_default();
        match call.callee.text() {
            "import" => return module(),
            "require" => return self.required(module()),
            "Object.values" => return vec![Value::Array(call.node)],
            name if TRANSPARENT.contains(&name) => return self.values_of(call.argument(0)),
            _ => {}
        }
        let mut values = Vec::new();
        if let Some((receiver, name)) = call.method()
            && !call.is_new
        {
            match name {
                "bind" => return self.values(receiver),
                "call" | "apply" if !self.functions(receiver).is_empty() => {
                    return self.results(self.values(receiver), call.node);
                }
                _ => {}
            }
            let (collections, others): (Values<'a>, Values<'a>) =
                self.values(receiver).into_iter().partition(|node| self.is_collection(node));
            if !collections.is_empty() {
                values = self.collection_result(call, name, collections);
                values.extend(self.results(self.members(&others, name), call.node));
                return values;
            }
        }
        values.extend(self.results(self.values(call.callee), call.node));
        values
    }

    pub(super) fn results(&self, callees: Values<'a>, site: Node<'a>) -> Values<'a> {
        let result = |callee| match callee {
            Value::Function(function) => self.returns(function),
            Value::Type(signature) => self.typed(vec![Value::Unknown], return_type(signature)),
            class => instances(vec![class], Some(site)),
        };
        callees.into_iter().flat_map(result).collect()
    }

    /// What one of the project's functions returns.
    pub(crate) fn returns(&self, function: Node<'a>) -> Values<'a> {
        self.remembered(function, Question::Result, || {
            self.typed(self.values_of(function.returned()), return_type(function))
        })
    }
}

fn return_type(function: Node<'_>) -> Option<Node<'_>> {
    let written = function.field("return_type")?;
    if written.is("type_annotation") { written.first() } else { Some(written) }
}
