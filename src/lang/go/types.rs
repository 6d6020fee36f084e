//! Works out the type of an expression from what the project declares.
//!
//! A pointer, slice, map or channel counts as its element: no member is reached except through that.

use super::bindings::MAX_STEPS;
use super::{Node, Symbol};

#[derive(Clone, Copy)]
pub(crate) enum Type<'p> {
    /// From another module, or built in (with no package).
    Foreign(Symbol<'p>),
    /// The project's own: a `type_spec`, or a struct, interface or function type written in place.
    Own(Node<'p>),
}

enum Member<'p> {
    /// The name in the project's declaration of a field or method.
    Own(Node<'p>),
    /// Not the project's, so it belongs to this type, which may be embedded in one of the project's.
    Foreign(Symbol<'p>),
}

impl<'p> Node<'p> {
    /// The type that declares the member named by this selector or keyed element; `None` when it cannot be told.
    pub(crate) fn owner(self) -> Option<Type<'p>> {
        Some(match self.member(MAX_STEPS)? {
            Member::Own(name) => Type::Own(name),
            Member::Foreign(symbol) => Type::Foreign(symbol),
        })
    }

    pub(super) fn own_member(self, steps: usize) -> Option<Self> {
        match self.member(steps)? {
            Member::Own(name) => Some(name),
            Member::Foreign(_) => None,
        }
    }

    fn member(self, steps: usize) -> Option<Member<'p>> {
        let steps = steps.checked_sub(1)?;
        let holder = match self.kind() {
            "selector_expression" => self.field("operand")?,
            // An inner literal with no type of its own has the element type of the one around it.
            "keyed_element" => self.ancestors().find(|code| code.is("composite_literal"))?,
            _ => return None,
        };
        holder.value_type(0, steps)?.member(self.last_name()?.text(), steps)
    }

    /// The type of an expression's `result`-th value.
    fn value_type(self, result: usize, steps: usize) -> Option<Type<'p>> {
        let steps = steps.checked_sub(1)?;
        match self.kind() {
            "parenthesized_expression" => self.first()?.value_type(result, steps),
            "unary_expression" | "index_expression" | "slice_expression" if result == 0 => {
                self.field("operand")?.value_type(0, steps)
            }
            "composite_literal" | "type_assertion_expression" | "type_conversion_expression" if result == 0 => {
                self.field("type")?.written_type(steps)
            }
            "func_literal" => Some(Type::Own(self)),
            "call_expression" => self.call_type(result, steps),
            "identifier" | "selector_expression" => self.named_value_type(steps),
            _ => None,
        }
    }

    fn named_value_type(self, steps: usize) -> Option<Type<'p>> {
        let (of, member) = match self.symbol() {
            Some(symbol) if !self.source.program.has_package(symbol.package) => (symbol, ""),
            None if !self.is_name() => match self.member(steps)? {
                Member::Own(name) => return name.declared_type(steps),
                Member::Foreign(owner) => (owner, self.last_name()?.text()),
            },
            _ => return self.declaration_within(steps)?.declared_type(steps),
        };
        let known = (self.source.program.signatures)(of, member);
        Some(Type::Foreign(known.unwrap_or(Symbol { name: "", ..of })))
    }

    fn call_type(self, result: usize, steps: usize) -> Option<Type<'p>> {
        let function = self.field("function")?;
        if matches!(function.text(), "new" | "make") {
            return self.arguments().first()?.written_type(steps);
        }
        let callee = function.value_type(0, steps)?;
        let Type::Own(mut signature) = callee else { return Some(callee) };
        if signature.is("type_spec") {
            // Calling a type converts to it; calling a value of a named function type runs it.
            let Some(named) = signature.field("type")?.of_kind("function_type") else { return Some(callee) };
            signature = named;
        }
        let results = signature.field("result")?;
        if results.kind() != "parameter_list" {
            return results.written_type(steps);
        }
        let each = |it: Self| std::iter::repeat_n(it.field("type"), it.fields("name").len().max(1));
        results.children().flat_map(each).nth(result)??.written_type(steps)
    }

    /// The type of the variable, field or function that this name declares.
    fn declared_type(self, steps: usize) -> Option<Type<'p>> {
        let parent = self.parent()?;
        if parent.is_function() || matches!(parent.kind(), "method_elem" | "type_spec") {
            return Some(Type::Own(parent));
        }
        if let Some(written) = parent.field("type") {
            return written.written_type(steps);
        }
        if let Some(range) = parent.parent()?.of_kind("range_clause") {
            // The first variable is an index or key, except over a channel or an iterator.
            let is_last = parent.children().collect::<Vec<_>>().last() == Some(&self);
            return range.field("right").filter(|_| is_last)?.value_type(0, steps);
        }
        let (value, result) = self.initial_value()?;
        value.value_type(result, steps)
    }

    /// The type that this type expression stands for.
    pub(crate) fn as_type(self) -> Option<Type<'p>> {
        self.written_type(MAX_STEPS)
    }

    fn written_type(self, steps: usize) -> Option<Type<'p>> {
        let steps = steps.checked_sub(1)?;
        let inner = match self.kind() {
            "pointer_type" | "parenthesized_type" => self.first()?,
            "slice_type" | "array_type" | "implicit_length_array_type" => self.field("element")?,
            "map_type" | "channel_type" => self.field("value")?,
            "generic_type" => self.field("type")?,
            "struct_type" | "interface_type" | "function_type" => return Some(Type::Own(self)),
            _ => match self.declaration_within(steps).and_then(Self::parent) {
                Some(alias) if alias.is("type_alias") => alias.field("type")?,
                Some(declaration) => return declaration.of_kind("type_spec").map(Type::Own),
                None => return self.symbol().map(Type::Foreign),
            },
        };
        inner.written_type(steps)
    }
}

impl<'p> Type<'p> {
    fn member(self, name: &str, steps: usize) -> Option<Member<'p>> {
        // Types may embed each other in a cycle, and each level can branch, so these steps count triple.
        let steps = steps.checked_sub(3)?;
        let declaration = match self {
            Self::Foreign(symbol) => return Some(Member::Foreign(symbol)),
            Self::Own(declaration) => declaration,
        };
        if declaration.is("type_spec") {
            // `type T lib.U` has the fields of `U` and none of its methods, so it cannot pass for one.
            let is_own = |underlying: &Self| matches!(underlying, Self::Own(_));
            let underlying = || declaration.field("type")?.written_type(steps).filter(is_own)?.member(name, steps);
            return method(declaration, name).map(Member::Own).or_else(underlying);
        }
        let entries = match declaration.kind() {
            "struct_type" => declaration.first()?.children().collect::<Vec<_>>(),
            _ => declaration.of_kind("interface_type")?.children().collect::<Vec<_>>(),
        };
        let (named, embedded): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.field("name").is_some());
        if let Some(found) = named.into_iter().flat_map(|entry| entry.fields("name")).find(|it| it.text() == name) {
            return Some(Member::Own(found));
        }
        let promoted = embedded.into_iter().filter_map(|entry| entry.first()?.written_type(steps)?.member(name, steps));
        // Of several libraries' types, `sync.Mutex` and its kind are the least likely owners.
        promoted.min_by_key(|member| match member {
            Member::Own(_) => 0,
            Member::Foreign(symbol) => 2 - usize::from(symbol.package.contains('.')),
        })
    }
}

/// The name in the declaration of a named type's method.
fn method<'p>(type_spec: Node<'p>, name: &str) -> Option<Node<'p>> {
    let (source, type_name) = (type_spec.source, type_spec.field("name")?.text());
    let declarations = source.program.sources_with(source.package, &format!(") {name}(")).into_iter();
    declarations.flat_map(|source| source.root().children().collect::<Vec<_>>()).find_map(|declaration| {
        let found = declaration.field("name").filter(|found| found.text() == name)?;
        let mut receiver = declaration.field("receiver")?.descendants();
        (receiver.find(|code| code.is("type_identifier"))?.text() == type_name).then_some(found)
    })
}
