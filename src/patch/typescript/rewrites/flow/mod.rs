//! Follows each handler's context forwards, and moves what is read from it to its new place.
//!
//! Where the context leaves what can be followed, or enters code that other values reach too,
//! a helper gives it the old names as well.
//!
//! ```diff
//! -(args, extra) => plugin.run(extra)
//! +(args, extra) => plugin.run(flatContext(extra))
//! ```

mod fakes;
mod members;
mod rebind;
mod signs;

use std::collections::BTreeSet;

use rebind::rebind;
pub(crate) use signs::types_rely_on_flat_context;

use super::callbacks::{Handler, receiving};
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::typescript::compat::api;
use crate::patch::typescript::context::Context;

/// What was found while following the contexts.
#[derive(Default)]
pub(crate) struct Flow<'a> {
    /// Names and patterns that hold the SDK's own context.
    holders: BTreeSet<Node<'a>>,
    pending: Vec<Node<'a>>,
    /// Accesses and pattern entries that read from one, with the old name.
    pub(crate) reads: Vec<(Node<'a>, &'a str)>,
    /// Expressions whose context goes where it cannot be followed.
    escapes: Vec<Node<'a>>,
    /// Expressions whose context is known to be read by its old names.
    flattened: Vec<Node<'a>>,
    /// Callbacks that cannot be changed, and so must be given the old names.
    wrapped: Vec<Node<'a>>,
    /// Callbacks whose functions are unknown.
    untraced: Vec<Node<'a>>,
    /// Arguments that were followed into a function which may be called through a declared type.
    typed_arguments: Vec<Node<'a>>,
    /// Callbacks that were followed, and may have a declared type.
    typed_callbacks: Vec<Node<'a>>,
    /// Parameters that are to be declared inside their function, from an adapted context.
    rebound: Vec<Node<'a>>,
    uses_callback_types: bool,
    keeps_flat_type: bool,
    has_mirror_types: bool,
}

pub(crate) fn rewrite<'a>(cx: &mut Context<'a>, keeps_flat_type: bool, handlers: &[Handler<'a>]) -> Flow<'a> {
    let mut flow = Flow {
        keeps_flat_type,
        has_mirror_types: signs::has_mirror_types(cx),
        uses_callback_types: cx.program.mentions(&["ToolCallback", "PromptCallback", "ReadResource"]),
        ..Flow::default()
    };
    if !signs::may_read_context(cx) {
        return flow;
    }
    if !flow.keeps_flat_type {
        flow.pending.extend(signs::typed_holders(cx));
    }
    for handler in handlers.iter().copied().chain(signs::other_handlers(cx)) {
        flow.enter(cx, handler);
    }
    while let Some(holder) = flow.pending.pop() {
        flow.follow(cx, holder);
    }
    if !flow.keeps_flat_type {
        flow.reads.extend(signs::typed_reads(cx));
    }
    flow.reads.sort();
    flow.reads.dedup();
    if !cx.old_files.is_empty() {
        flow.apply(cx);
    }
    flow
}

impl<'a> Flow<'a> {
    fn enter(&mut self, cx: &Context<'a>, handler: Handler<'a>) {
        let values = cx.program.values(handler.callback);
        let is_inline = handler.callback.bare().is_function();
        let parameters: Vec<_> = cx
            .program
            .functions(handler.callback)
            .into_iter()
            .filter_map(|node| receiving(node, handler.position))
            .collect();
        if is_inline {
            for parameter in parameters {
                if self.can_move(cx, parameter) { self.pending.push(parameter) } else { self.rebound.push(parameter) }
            }
        } else if self.has_mirror_types
            || self.keeps_flat_type
            || !parameters
                .iter()
                .all(|parameter| self.can_move(cx, *parameter) && self.is_private(cx, *parameter, None))
        {
            self.wrapped.push(handler.callback);
            // A parameter that takes its type from one of the SDK's callback types has lost the old names.
            let is_inferred = |node: &Node<'a>| {
                node.file().is_typescript() && node.annotation().is_none() && !node.is("rest_pattern")
            };
            for parameter in parameters.into_iter().filter(is_inferred).filter(|_| self.uses_callback_types) {
                if parameter.is("object_pattern") {
                    self.rebound.push(parameter)
                } else {
                    self.flattened.extend(parameter.references())
                }
            }
        } else {
            self.typed_callbacks.extend((!parameters.iter().all(is_direct)).then_some(handler.callback));
            self.pending.extend(parameters);
            if values.is_empty() || values.iter().any(|value| !matches!(value, Value::Function(_))) {
                self.untraced.push(handler.callback);
            }
        }
    }

    /// Whether the code behind a name or pattern can be changed to read the new context.
    fn can_move(&self, cx: &Context<'a>, target: Node<'a>) -> bool {
        let is_new_type = |written: Node<'a>| {
            matches!(written.text(), "any" | "unknown")
                || (!self.keeps_flat_type && signs::is_context_type(cx, written))
        };
        let has_default = target.parent().is_some_and(|parent| {
            parent.role() != "name" && parent.is("required_parameter") && parent.field("value").is_some()
        });
        let is_plain = !target.is("object_pattern") || target.children().all(members::can_move);
        let is_rest = target.is("rest_pattern");
        is_plain && !has_default && (is_rest || target.annotation().is_none_or(is_new_type))
    }

    /// Whether nothing but contexts can reach a parameter, as far as the other callers show.
    fn is_private(&self, cx: &Context<'a>, parameter: Node<'a>, known: Option<&Call<'a>>) -> bool {
        if parameter.annotation().is_some_and(|written| signs::is_context_type(cx, written)) {
            return true;
        }
        let Some(function) = parameter.function() else { return false };
        let position = function.parameters().iter().position(|node| *node == parameter).unwrap_or_default();
        let spelling = known.and_then(|call| call.argument(position)).map(Node::text);
        let is_same = |argument: Node<'a>| {
            Some(argument.text()) == spelling
                && !argument.file().is_test()
                && argument.binding().is_some_and(|name| name.role() != "name")
        };
        cx.program.callers(function).iter().all(|call| call.argument(position).is_none_or(is_same))
    }

    fn follow(&mut self, cx: &Context<'a>, holder: Node<'a>) {
        if !self.holders.insert(holder) {
            return;
        }
        match holder.kind() {
            "object_pattern" => self.reads.extend(holder.children().filter_map(|entry| Some((entry, entry.key()?)))),
            // `(...args) => handler(...args)`: the handler is found, or counts as unknown, where it is registered.
            "rest_pattern" => self.untraced.extend(
                holder
                    .function()
                    .filter(|function| function.passed().is_some() || function.inside("return_statement").is_some()),
            ),
            _ => holder.references().into_iter().for_each(|reference| self.observe(cx, reference)),
        }
    }

    /// Sorts one use of a context.
    fn observe(&mut self, cx: &Context<'a>, reference: Node<'a>) {
        let outer = reference.wrapped();
        let Some(parent) = outer.parent() else { return };
        let is_cast = |node: Node<'a>| {
            node.is("as_expression")
                && node
                    .children()
                    .nth(1)
                    .is_some_and(|written| written.text() != "any" && !signs::is_context_type(cx, written))
        };
        if reference.ancestors().take_while(|outer| *outer != parent).any(is_cast) {
            return self.flattened.push(reference);
        }
        if let Some((access, name)) = reference.accessed() {
            return if members::is_adapted(name) {
                self.flattened.push(reference)
            } else {
                self.reads.push((access, name))
            };
        }
        if let Some((call, position)) = reference.passed() {
            return self.pass(cx, reference, &call, position);
        }
        match parent.kind() {
            "variable_declarator" => match parent.field("name").filter(|node| self.can_move(cx, *node)) {
                Some(target) => self.pending.push(target),
                None => self.flattened.push(reference),
            },
            "unary_expression" | "type_query" | "if_statement" | "template_substitution" => {}
            "ternary_expression" if outer.role() == "condition" => {}
            "binary_expression" if parent.token("in").is_some() => self.flattened.push(reference),
            "binary_expression" if parent.token("??").or(parent.token("||")).is_none() => {}
            _ if outer.role() == "left" && !parent.is("binary_expression") => {}
            _ => self.escapes.push(reference),
        }
    }

    fn pass(&mut self, cx: &Context<'a>, reference: Node<'a>, call: &Call<'a>, position: usize) {
        let callees = cx.program.values(call.callee);
        let parameters: Vec<_> =
            cx.program.functions(call.callee).into_iter().filter_map(|node| receiving(node, position)).collect();
        let has_foreign_typing = self.has_mirror_types && !parameters.iter().all(is_direct);
        if has_foreign_typing
            || !parameters.iter().all(|parameter| {
                !parameter.is("rest_pattern")
                    && self.can_move(cx, *parameter)
                    && self.is_private(cx, *parameter, Some(call))
            })
        {
            return self.flattened.push(reference);
        }
        self.typed_arguments.extend((!parameters.iter().all(is_direct)).then_some(reference));
        self.pending.extend(parameters);
        let is_opaque = |value: &Value<'a>| {
            !matches!(value, Value::Function(_))
                && !matches!(value, Value::External { module, .. } if module.is_empty())
        };
        if callees.is_empty() || callees.iter().any(is_opaque) {
            self.escapes.push(reference);
        }
    }

    fn apply(&mut self, cx: &mut Context<'a>) {
        members::rewrite(cx, &self.reads);
        let is_unsure = !(self.escapes.is_empty() && self.untraced.is_empty());
        if is_unsure && (self.keeps_flat_type || self.has_mirror_types || signs::has_other_reads(cx, &self.reads)) {
            self.flattened.append(&mut self.escapes);
            self.wrapped.append(&mut self.untraced);
            if !self.keeps_flat_type {
                self.declare_old_names(cx);
            }
        }
        for reference in self.flattened.iter().copied().collect::<BTreeSet<_>>() {
            if reference.is("shorthand_property_identifier") {
                cx.before(reference, format!("{}: ", reference.text()));
            }
            cx.adapt(reference, &api::FLAT_CONTEXT);
        }
        self.rebound.iter().collect::<BTreeSet<_>>().into_iter().for_each(|parameter| rebind(cx, *parameter));
        for callback in self.wrapped.iter().copied().collect::<BTreeSet<_>>() {
            cx.adapt(callback, &api::WITH_FLAT_CONTEXT);
        }
        let is_uniform = self.flattened.is_empty() && self.rebound.is_empty() && self.wrapped.is_empty();
        fakes::rewrite(cx, &self.reads, is_uniform);
    }

    /// Functions that were out of sight still read the old names, so the type that they are checked against must have them.
    fn declare_old_names(&mut self, cx: &mut Context<'a>) {
        for written in signs::in_function_types(cx) {
            let old_names = cx.helper(written.file(), &api::FLAT_CONTEXT_TYPE);
            cx.after(written, format!(" & {old_names}"));
            self.flattened.append(&mut self.typed_arguments);
            self.wrapped.append(&mut self.typed_callbacks);
        }
    }
}

/// Whether a parameter's function is called by its own signature, and not by that of a variable or a field.
fn is_direct(parameter: &Node<'_>) -> bool {
    parameter.function().is_some_and(|function| {
        function.is("function_declaration")
            || function.is("method_definition") && function.inside("class_body").is_some()
    })
}

/// The expressions that hold what an access or a pattern's entry reads.
pub(crate) fn uses_of(read: Node<'_>) -> Vec<Node<'_>> {
    let holder = match read.inside("object_pattern") {
        Some(_) => Some(read.entry_target()),
        None => read
            .ancestors()
            .find(|outer| !matches!(outer.kind(), "binary_expression" | "non_null_expression" | "as_expression"))
            .filter(|node| node.is("variable_declarator"))
            .and_then(|node| node.field("name")),
    };
    holder.map_or(vec![read], Node::references)
}
