//! Finds the registrations, and decides whether each can be rewritten where it stands.
//!
//! If one cannot, none is: the server becomes a subclass that has the old methods.

use super::arguments::{self, Role};
use crate::finding::Severity;
use crate::lang::typescript::{Call, Node, Value};
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::patch::typescript::compat::api;
use crate::patch::typescript::context::Context;
use crate::patch::typescript::context::receivers::{self, Receiver};
use crate::patch::typescript::rewrites::{doubles, zod};
use crate::patch::typescript::sdk::VARIADIC;

const MCP_SERVER: &[&str] = &["McpServer()"];

#[derive(Default)]
pub(crate) struct Survey<'a> {
    /// Calls of the old methods, with the role of each argument between the name and the callback.
    pub(super) variadic: Vec<(Call<'a>, Vec<Role>)>,
    /// Calls of the `register…` methods.
    pub(super) configured: Vec<Call<'a>>,
    /// What stands in the way of rewriting the calls.
    obstacles: Vec<(Node<'a>, String)>,
}

impl<'a> Survey<'a> {
    pub(crate) fn of(cx: &Context<'a>) -> Self {
        let mut survey = Self::default();
        if !cx.has_host() && !cx.old_files.iter().any(|file| file.text().contains("McpServer")) {
            return survey;
        }
        let has_json_schemas = cx.program.mentions(&["type: \"object\"", "type: 'object'"]);
        for (old, new) in VARIADIC {
            for call in survey.calls_on_server(cx, old) {
                let [_, middle @ .., callback] = &call.arguments[..] else { continue };
                match if old == "resource" {
                    Ok(Vec::new())
                } else {
                    arguments::roles(cx, middle, *callback, old == "tool", has_json_schemas)
                } {
                    Ok(roles) => survey.variadic.push((call, roles)),
                    Err((at, problem)) => survey.obstacles.push((at, problem.to_owned())),
                }
            }
            let configured = survey.calls_on_server(cx, new);
            // With `--native` the tests follow the code, and each that must change gets a warning.
            if !cx.options.native && configured.iter().any(|call| gives_a_shape(cx, call)) {
                let reader = doubles::schema_readers(cx, new).into_iter().next();
                survey
                    .obstacles
                    .extend(reader.map(|at| (at, format!("Tests read the schemas that `{new}()` is given."))));
            }
            survey.configured.extend(configured);
            survey.indirect_uses(cx, old);
            if survey.variadic.iter().any(|(call, _)| call.callee.text().ends_with(old)) {
                let problem = format!("`{old}()` never came through this `{new}`, and its replacement would.");
                survey.obstacles.extend(subclass_members(cx, new).into_iter().map(|at| (at, problem.clone())));
                let inspected = if cx.options.native { None } else { doubles::inspections(cx, old).into_iter().next() };
                survey
                    .obstacles
                    .extend(inspected.map(|at| (at, format!("Tests depend on the arguments of `{old}()`."))));
            }
            if old != "resource" {
                survey.indirect_uses(cx, new);
            }
        }
        survey
    }

    /// The annotations and the metadata that are registered, each with the SDK's name for its type.
    pub(crate) fn described(&self) -> Vec<(Node<'a>, &'static str)> {
        let described = |call: &Call<'a>, roles: &[Role]| match (call.method()?.1, &call.arguments[..]) {
            ("resource" | "registerResource", [_, _, metadata, _]) => Some((*metadata, "ResourceMetadata")),
            ("registerTool", [_, config, _]) => Some((config.property("annotations")?, "ToolAnnotations")),
            ("tool", [.., last, _]) if roles.ends_with(&[Role::Annotations]) => Some((*last, "ToolAnnotations")),
            _ => None,
        };
        let variadic = self.variadic.iter().filter_map(|(call, roles)| described(call, roles));
        variadic.chain(self.configured.iter().filter_map(|call| described(call, &[]))).collect()
    }

    pub(crate) fn is_emulated(&self) -> bool {
        !self.obstacles.is_empty()
    }

    fn calls_on_server(&mut self, cx: &Context<'a>, method: &str) -> Vec<Call<'a>> {
        let mut found = Vec::new();
        for call in cx.program.calls_to(method) {
            let is_spread = call.arguments.iter().any(|argument| argument.is("spread_element"));
            if call.arguments.len() < 2 && !is_spread {
                continue;
            }
            let is_plausible = || !call.node.file().is_test() && arguments::fits_the_sdk(cx, &call);
            let problem = match receivers::classify(cx, call.callee, MCP_SERVER) {
                Receiver::Sdk if is_spread => format!("The arguments of this `{method}()` are spread."),
                // A subclass's own `register…` method reaches the SDK's through `super`, which is rewritten there.
                Receiver::Either if method.starts_with("register") && is_subclass(cx, &call) => continue,
                Receiver::Foreign if is_plausible() && may_be_handed_on(cx, &call) => {
                    format!("The receiver of this `{method}()` comes from another package, and may be the server.")
                }
                Receiver::Either if is_plausible() => {
                    format!("This may be the SDK's `{method}()` or the project's own.")
                }
                Receiver::Sdk | Receiver::Untraced if has_own_signature(cx, &call) => {
                    format!("The project declares its own type for `{method}()`.")
                }
                Receiver::Untraced if is_plausible() && !arguments::is_evident(cx, &call) => {
                    format!("Nothing shows whether the receiver of this `{method}()` is the server.")
                }
                receiver => {
                    found.extend(
                        (receiver == Receiver::Sdk || (receiver == Receiver::Untraced && is_plausible()))
                            .then_some(call),
                    );
                    continue;
                }
            };
            self.obstacles.push((call.callee, problem));
        }
        found
    }

    /// `server.tool = …`, `server.tool.bind(server)` and `McpServer["tool"]` hide calls or need the old types.
    fn indirect_uses(&mut self, cx: &Context<'a>, name: &str) {
        let after = [" =", ".bind", ".apply", ".call", ";", ">", " as ", ")"].map(|rest| format!(".{name}{rest}"));
        let quoted = [format!("\"{name}\""), format!("'{name}'")];
        let mut files = cx.program.files_containing(&after.each_ref().map(String::as_str));
        files.extend(
            cx.program.files_containing_both(&quoted.each_ref().map(String::as_str), &["McpServer", "new Proxy("]),
        );
        files.sort_by_key(|file| file.path());
        files.dedup();
        for file in files.into_iter().filter(|file| !file.is_test()) {
            let accesses = file.accesses(name).filter(|access| access.called().is_none());
            let is_on_server = |access: &Node<'a>| {
                let is_prototype =
                    access.first().is_some_and(|inner| cx.sdk_path(inner).as_deref() == Some("McpServer.prototype"));
                is_prototype || receivers::classify(cx, *access, MCP_SERVER) == Receiver::Sdk
            };
            let strings = quoted
                .iter()
                .flat_map(|text| file.text().match_indices(text.as_str()))
                .filter_map(|(at, _)| file.node_at(at).inside("string"));
            let sites = accesses.filter(is_on_server).chain(strings.filter(|node| is_key_of_server(cx, *node)));
            self.obstacles
                .extend(sites.map(|site| (site, format!("`{name}` is wrapped, replaced or used as a type here."))));
        }
    }

    /// Says why the old methods stay, and holds a subclass that has taken a name which is now the SDK's.
    pub(super) fn report(&self, cx: &mut Context<'a>) {
        let is_clash = |name: &Node<'a>| name.file().is_typescript() && cx.package(name.file()).is_before(1, 12);
        let members = VARIADIC.iter().flat_map(|(_, new)| subclass_members(cx, new));
        for name in members.filter(is_clash).collect::<Vec<_>>() {
            let message =
                format!("`McpServer` now has a `{}` of its own, with another type. Rename this one.", name.text());
            cx.hold(&SDK_API_CHANGED, name, message);
        }
        let mut obstacles: Vec<_> = self.obstacles.iter().collect();
        obstacles.sort();
        obstacles.dedup_by_key(|(at, _)| at.file());
        let advice = "`registerTool(name, config, callback)` and its siblings directly.";
        for (at, problem) in obstacles {
            let message = format!("{problem} The old registration methods are kept, in a generated subclass.");
            let finding = cx.finding(&SDK_API_CHANGED, *at, message).severity(Severity::Info);
            cx.draft.report(finding.remediation(format!("Nothing has to change. To drop the subclass, call {advice}")));
        }
    }
}

/// Whether a call of `registerTool()` or `registerPrompt()` has schemas that need more than another type.
fn gives_a_shape<'a>(cx: &Context<'a>, call: &Call<'a>) -> bool {
    let ([_, config, _], false) = (&call.arguments[..], call.node.file().is_test()) else { return false };
    zod::config_adapter(cx, *config).is_some_and(|helper| !std::ptr::eq(helper, &api::ZOD4_CONFIG_CAST))
}

fn is_subclass<'a>(cx: &Context<'a>, call: &Call<'a>) -> bool {
    call.method().is_some_and(|(receiver, _)| cx.is_server(receiver))
}

/// Whether the call is given a function of the project's, and its receiver is not another MCP library's own.
fn may_be_handed_on<'a>(cx: &Context<'a>, call: &Call<'a>) -> bool {
    let Some((receiver, _)) = call.method() else { return false };
    let is_rival = |value: &Value<'_>| matches!(value, Value::External { module, .. } if module.contains("mcp"));
    arguments::is_evident(cx, call) && !cx.program.values(receiver).iter().any(is_rival)
}

/// Where a subclass of `McpServer` declares a member of this name.
fn subclass_members<'a>(cx: &Context<'a>, name: &str) -> Vec<Node<'a>> {
    let files = cx.program.files_containing_both(&["extends"], &[name]).into_iter().filter(|file| !file.is_test());
    let class_of = |key: &Node<'a>| key.parent().filter(|_| key.role() == "name")?.inside("class_body")?.parent();
    let is_member = |key: &Node<'a>| class_of(key).and_then(|node| cx.sdk_path(node)).as_deref() == Some("McpServer");
    files.flat_map(|file| file.spelled(name)).filter(is_member).collect()
}

/// Whether the receiver is declared with, or cast to, a type of the project's own, which spells out the old method.
fn has_own_signature<'a>(cx: &Context<'a>, call: &Call<'a>) -> bool {
    let Some((receiver, method)) = call.method().filter(|(_, method)| !method.starts_with("register")) else {
        return false;
    };
    let declared = receiver.binding().and_then(|name| name.inside("variable_declarator")?.field("value"));
    let source = declared.or(receiver.of_kind("parenthesized_expression").and_then(Node::first));
    let cast = source.and_then(|value| value.of_kind("as_expression")?.children().last());
    let written = receiver.binding().and_then(Node::annotation).or(cast);
    let types = written.map(|written| cx.program.type_values(written));
    let declares_it = |value: &Value<'_>| matches!(value, Value::Type(body) if body.entry(method).is_some());
    types.is_some_and(|types| types.iter().any(declares_it)) && arguments::fits_the_sdk(cx, call)
}

/// Whether a string names a method of the server: in a type, an index, or the trap of a `Proxy`.
fn is_key_of_server<'a>(cx: &Context<'a>, key: Node<'a>) -> bool {
    let is_server_type = |written: Node<'a>| {
        cx.program
            .type_values(written)
            .iter()
            .any(|value| matches!(value, Value::External { path, .. } if path == "McpServer()"))
    };
    let in_type = key.inside("literal_type").and_then(|node| node.ancestors().find(|outer| !outer.is("union_type")));
    let is_proxy =
        |call: Call<'a>| call.callee.text() == "Proxy" && call.argument(0).is_some_and(|target| cx.is_server(target));
    match in_type {
        Some(holder) => {
            matches!(holder.kind(), "lookup_type" | "type_arguments") && holder.first().is_some_and(is_server_type)
        }
        None if key.role() == "index" => key.parent().and_then(Node::first).is_some_and(|node| cx.is_server(node)),
        None => key.ancestors().filter_map(Node::call).any(is_proxy),
    }
}
