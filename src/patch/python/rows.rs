//! Finds the code that a row of `queries/python` describes.

use super::scan::{Kind, Scan};
use super::sdk::{Sdk, api};
use crate::lang::python::{Call, Node, words};
use crate::patch::facts::Use;

/// A row's `api`: `Name`, `Owner.name` or `Owner.name(keyword=)`.
pub(crate) struct Api<'r> {
    owner: Option<&'r str>,
    name: &'r str,
    keyword: Option<&'r str>,
}

impl<'r> Api<'r> {
    /// The name to put in a message.
    pub(crate) fn subject(&self) -> &'r str {
        self.keyword.unwrap_or(self.name)
    }

    /// Whether it is a name of a module, and not a member of an object.
    pub(crate) fn is_whole_name(&self) -> bool {
        self.owner.is_none()
    }

    pub(crate) fn parse(text: &'r str) -> Self {
        let call = text.strip_suffix("=)").and_then(|call| call.split_once('('));
        let path = call.map_or(text, |(path, _)| path);
        let owner = path.split_once('.').map(|(owner, _)| owner);
        Self { owner, name: Use::last_name(path), keyword: call.map(|(_, keyword)| keyword) }
    }
}

/// Text that a file has when a row finds something in it.
pub(crate) fn spellings() -> Vec<String> {
    let mut spellings = Vec::new();
    for row in Sdk::ALL.into_iter().flat_map(|sdk| &sdk.facts().uses) {
        for api in row.api.iter().map(|api| Api::parse(api)) {
            spellings.push(match (api.owner, row.when.as_deref()) {
                (None, _) | (_, Some("used-or-overridden")) => api.name.to_owned(),
                (_, Some("overridden")) => format!("def {}", api.name),
                _ if api.keyword.is_some() => format!(".{}(", api.name),
                (_, Some("written")) => format!(".{} =", api.name),
                _ => format!(".{}", api.name),
            });
        }
    }
    let changes = Sdk::ALL.into_iter().flat_map(|sdk| &sdk.facts().changes).map(|row| Api::parse(&row.api));
    spellings.extend(changes.map(|api| format!("{}{}", if api.is_whole_name() { "" } else { "." }, api.name)));
    spellings
}

pub(crate) fn sites<'a>(scan: &Scan<'a>, sdk: Sdk, api: &Api, when: Option<&str>) -> Vec<Node<'a>> {
    let uses = uses(scan, sdk, api).into_iter();
    if let Some(keyword) = api.keyword {
        return uses.filter_map(|method| Call::of(method)?.keyword(keyword)).collect();
    }
    match when {
        None => uses.collect(),
        Some("called") => uses.filter(|code| Call::of(*code).is_some()).collect(),
        Some("written") => uses.filter(|code| code.is_assigned()).collect(),
        Some("evaluated") => uses.filter(|code| code.enclosing("type").is_none()).collect(),
        Some("extended") => scan.subclasses(sdk, api.name).into_iter().map(Node::name_part).collect(),
        Some("overridden") => overrides(scan, sdk, api),
        Some("used-or-overridden") => uses.chain(overrides(scan, sdk, api)).collect(),
        // The test of each row's example fails on a misspelt kind.
        Some(_) => Vec::new(),
    }
}

fn uses<'a>(scan: &Scan<'a>, sdk: Sdk, api: &Api) -> Vec<Node<'a>> {
    let Some(owner) = api.owner else {
        return scan.uses(sdk, &[api.name]).map(|reference| reference.code).collect();
    };
    let members = scan.members(&[api.name]).into_iter();
    let owned = members.filter(|&(member, kind)| belongs_to(scan, sdk, owner, member, kind) && !scan.is_own(member));
    owned.map(|(member, _)| member).collect()
}

/// Whether the object of `member`, which is of this kind, is what a row calls `owner`.
fn belongs_to<'a>(scan: &Scan<'a>, sdk: Sdk, owner: &str, member: Node<'a>, kind: Kind) -> bool {
    let is_used = |sdk: Sdk| scan.uses(sdk, &["FastMCP"]).next().is_some();
    match (owner, Scan::likely(member, kind)) {
        ("Context", Kind::Unknown) => {
            member.object().is_some_and(|object| object.text() == "ctx")
                && (is_used(sdk) || sdk == Sdk::Fastmcp && !is_used(Sdk::Mcp))
        }
        // A decorator on an object that cannot be traced registers a handler, if nothing else has such a method.
        ("FastMCP", Kind::Unknown) => {
            matches!(member.name(), "tool" | "prompt" | "resource")
                && !scan.project_defines(member.name())
                && Sdk::ALL.into_iter().all(|other| is_used(other) == (other == sdk))
        }
        // A hook that customises components is often handed them untyped, and `fastmcp` only logs its failure.
        ("Component", Kind::Unknown) => {
            member.name() == "disable"
                && Call::of(member).is_some_and(|call| call.arguments.is_empty())
                && !scan.references_in(member.file()).is_empty()
                && !scan.project_defines(member.name())
        }
        ("Component", Kind::Other(Sdk::Fastmcp)) => {
            member.object().and_then(|object| scan.origin(object)).is_some_and(|(_, path)| is_component(&path))
        }
        (_, Kind::Foreign | Kind::Unknown) => false,
        ("FastMCP", Kind::App(of)) | ("Context", Kind::Context(of)) => of == sdk,
        ("*", _)
        | ("Server", Kind::Lowlevel)
        | ("InnerServer", Kind::Inner(_))
        | ("RequestContext", Kind::RequestContext)
        | ("ServerSession", Kind::ServerSession)
        | ("ClientSession", Kind::ClientSession) => true,
        _ => {
            let path = member.object().and_then(|object| scan.project.external(&scan.project.value(object)));
            path.is_some_and(|path| Sdk::of_path(&path) == Some(sdk) && api::last_name(&path) == owner)
        }
    }
}

/// Whether a path leads to a tool, a prompt or a resource of `fastmcp`, or to the class of one.
fn is_component(path: &str) -> bool {
    const CLASSES: &[&str] = &["Tool", "Prompt", "Resource", "ResourceTemplate", "Component"];
    const GIVERS: &str = "from_function from_tool tool add_tool get_tool get_tools list_tools get_prompt get_resource";
    let names = words(path).map(|(_, name)| name).filter(|name| !matches!(*name, "values" | "get" | "model_copy"));
    let last = names.last().unwrap_or_default();
    CLASSES.iter().any(|class| last.ends_with(class)) || GIVERS.split(' ').any(|giver| giver == last)
}

fn overrides<'a>(scan: &Scan<'a>, sdk: Sdk, api: &Api) -> Vec<Node<'a>> {
    let classes = scan.subclasses(sdk, api.owner.unwrap_or_default());
    classes.into_iter().filter_map(|class| scan.method(class, api.name)).map(Node::name_part).collect()
}
