//! Decides the new module and name of each export of the old SDK, for one unit.

use super::types::protocol;
use super::zod;
use crate::lang::typescript::{File, Node};
use crate::patch::typescript::compat::{Helper, api};
use crate::patch::typescript::context::Context;
use crate::patch::typescript::sdk::{self, CLIENT, Home, SERVER};

/// What one export of the old SDK becomes in one file.
pub(crate) enum Target {
    Export { module: String, name: String },
    Helper(&'static Helper, String),
    Gone(&'static str),
}

/// Decides the new module and name of each export.
pub(crate) struct Router {
    has_server: bool,
    /// Whether the project's types rely on the old shape of the handler context.
    pub(crate) keeps_flat_context: bool,
    /// Whether `McpServer` is to be a subclass with the old registration methods.
    emulates_registration: bool,
    /// The SDK's types that a laxer one replaces.
    loose_types: Vec<(String, &'static Helper)>,
}

impl Router {
    pub(crate) fn new(
        cx: &Context<'_>,
        emulates_registration: bool,
        loose_types: Vec<(String, &'static Helper)>,
        keeps_flat_context: bool,
    ) -> Self {
        let has = |side| cx.old_files.iter().any(|file| loads_side(cx, file, side));
        Self { has_server: has("server") || !has("client"), emulates_registration, loose_types, keeps_flat_context }
    }

    pub(crate) fn loosened(&self, name: &str) -> Option<&'static Helper> {
        self.loose_types.iter().find(|(old, _)| old == name).map(|(_, helper)| *helper)
    }

    pub(crate) fn module(&self, cx: &Context<'_>, file: &File, home: Home) -> Result<String, &'static str> {
        match home {
            Home::At(module) => Ok(cx.specifier(module)),
            Home::Shared if !self.has_server || (loads_side(cx, file, "client") && !loads_side(cx, file, "server")) => {
                Ok(cx.specifier(CLIENT))
            }
            Home::Shared => Ok(cx.specifier(SERVER)),
            Home::Gone(advice) => Err(advice),
        }
    }

    pub(crate) fn target<'a>(&self, cx: &Context<'a>, file: &'a File, module: &str, name: &str) -> Target {
        if file.is_typescript() && api::SCHEMA_TYPES.contains(&name) {
            return Target::Helper(zod::types_for(cx, file), name.to_owned());
        }
        let is_type = file.is_typescript() && protocol::is_protocol_type(module, name);
        if let Some(helper) = self.loosened(name)
            && is_type
        {
            return Target::Helper(helper, helper.name.to_owned());
        }
        if name == api::EVENT_STORE.name && module.starts_with("examples/") {
            return Target::Helper(&api::EVENT_STORE, name.to_owned());
        }
        if name == api::WEB_SOCKET.name {
            return Target::Helper(&api::WEB_SOCKET, name.to_owned());
        }
        if name == "McpServer" && self.emulates_registration && !only_checks_instances(file, name) {
            let server = zod::server_for(cx, file);
            return Target::Helper(server, server.name.to_owned());
        }
        if file.is_typescript() && matches!(name, "IsomorphicHeaders" | "RequestInfo") {
            return Target::Helper(&api::FLAT_CONTEXT, name.to_owned());
        }
        if file.is_typescript() && name == "RequestHandlerExtra" && self.keeps_flat_context {
            return Target::Helper(&api::FLAT_CONTEXT, "FlatContext".to_owned());
        }
        let new_name = sdk::export_name(module, name, cx.package(file).oldest_sdk.as_ref()).to_owned();
        self.module(cx, file, sdk::export_home(module, name))
            .map_or_else(Target::Gone, |module| Target::Export { module, name: new_name })
    }
}

fn loads_side(cx: &Context<'_>, file: &File, side: &str) -> bool {
    let modules =
        crate::lang::typescript::specifiers(file.text()).filter_map(|(_, specifier)| cx.sdk.old_module(specifier));
    modules.into_iter().any(|module| module.split('/').next() == Some(side))
}

/// Whether the file uses this class only to test what a value is. The SDK's own class matches every server, even
/// after a test runner has loaded the subclass a second time.
fn only_checks_instances(file: &File, class: &str) -> bool {
    let is_check = |name: Node<'_>| {
        let is_matched = name.passed().is_some_and(|(call, _)| {
            matches!(call.method(), Some((_, "toBeInstanceOf" | "instanceOf" | "instanceof" | "any")))
        });
        is_matched || name.inside("binary_expression").is_some_and(|test| test.token("instanceof").is_some())
    };
    let mut uses = file.spelled(class).filter(|name| name.inside("import_specifier").is_none()).peekable();
    uses.peek().is_some() && uses.all(is_check)
}
