//! Findings for servers that implement the protocol themselves, with no SDK.
//!
//! A package is such a server when it tells requests apart by `initialize` and by a method that only MCP
//! has, and describes itself as a server does. That leaves out clients, proxies, language servers and other JSON-RPC.

mod role;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use role::{Role, roles};

use crate::finding::shared_rules::{
    INITIALIZE_HANDSHAKE_REMOVED, LOGGING_DEPRECATED, MCP_SESSION_ID_REMOVED, ROOTS_DEPRECATED, SAMPLING_DEPRECATED,
};
use crate::finding::{Finding, Location, Owner};
use crate::lang::imports::{Import, imports};
use crate::lang::test_files::is_test_path;
use crate::lang::words::words;
use crate::patch::model::{Draft, Ecosystem, Options, Package, Unit};
use crate::patch::unknown_sdks::is_test_or_sample;
use crate::workspace::{File, Workspace};

const MCP_METHODS: [&str; 4] = ["tools/list", "tools/call", "resources/read", "prompts/get"];
const OPENING_METHODS: [&str; 2] = ["initialize", "server/discover"];
const SESSION_HEADERS: [&str; 5] =
    ["Mcp-Session-Id", "mcp-session-id", "MCP-Session-Id", "MCP-Session-ID", "Mcp-Session-ID"];

/// Names that only an SDK's own source has, which give a bundled copy away.
const SDK_INTERNALS: [&str; 2] = ["InitializeRequestSchema", "assertRequestHandlerCapability"];

pub(super) fn discover<'w>(workspace: &'w Workspace, _options: &'w Options) -> Vec<Unit<'w>> {
    let mut packages: BTreeMap<(&str, Ecosystem), Vec<&File>> = BTreeMap::new();
    let may_dispatch =
        |file: &&File| file.language().is_some() && file.mentions_mcp() && names_a_method(file) && is_own_code(file);
    for file in workspace.files().iter().filter(may_dispatch) {
        packages.entry((workspace.package_folder_of(file), ecosystem(file))).or_default().push(file);
    }
    let unit = |((folder, ecosystem), seeds): ((&'w str, Ecosystem), Vec<&'w File>)| {
        Unit::new(vec![folder.to_owned()], move |draft| {
            let is_member = |file: &&File| {
                file.language().is_some()
                    && self::ecosystem(file) == ecosystem
                    && workspace.package_folder_of(file) == folder
            };
            let files = workspace.files_under(folder).iter().filter(is_member).collect();
            examine(&Code { files }, Package::unsupported(folder, ecosystem, "none"), &seeds, draft);
        })
    };
    packages.into_iter().map(unit).collect()
}

fn names_a_method(file: &File) -> bool {
    MCP_METHODS.iter().any(|method| file.contains(method)) && OPENING_METHODS.iter().any(|method| file.contains(method))
}

fn is_own_code(file: &File) -> bool {
    !is_test_or_sample(file) && !has_sdk(file)
}

fn has_sdk(file: &File) -> bool {
    if !file.mentions_mcp() {
        return false;
    }
    let (Ok(tree), Ok(text)) = (file.parse(), file.text()) else { return false };
    SDK_INTERNALS.iter().any(|name| text.contains(name)) || imports(tree.root_node(), text).iter().any(Import::is_sdk)
}

fn ecosystem(file: &File) -> Ecosystem {
    file.language().map_or(Ecosystem::Npm, Ecosystem::of_language)
}

/// Files in one language of one package.
struct Code<'w> {
    files: Vec<&'w File>,
}

impl<'w> Code<'w> {
    /// Where a string has one of the wanted roles, written out or through a constant.
    fn find(&self, word: &str, wanted: impl Fn(Role<'_>) -> bool) -> Vec<(&'w File, Location)> {
        let (mut found, mut constants) = (Vec::new(), Vec::new());
        let mut search = |word: &str, constants: &mut Vec<String>| {
            for &file in self.files.iter().filter(|file| file.contains(word) && is_own_code(file)) {
                let (Ok(tree), Ok(text)) = (file.parse(), file.text()) else { continue };
                for (node, role) in roles(&tree, text, word) {
                    match role {
                        Role::Defines(name) if name != word => constants.push(name.to_owned()),
                        _ if wanted(role) => found.push((file, file.location(node.byte_range()))),
                        _ => {}
                    }
                }
            }
        };
        search(word, &mut constants);
        constants.sort();
        constants.dedup();
        constants.iter().for_each(|name| search(name, &mut Vec::new()));
        found
    }

    fn dispatches(&self, method: &str) -> Vec<(&'w File, Location)> {
        let is_table = |object: &str| matches!(words(object).pop().as_deref(), Some("handlers" | "methods" | "routes"));
        self.find(method, |role| match role {
            Role::Accesses(object) => is_table(object),
            _ => role != Role::Sent,
        })
    }

    fn builds(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| !self.find(key, |role| role == Role::Key).is_empty())
    }

    /// Some servers leave out `serverInfo`. A client builds the rest of that result too, but with a `clientInfo`.
    fn describes_a_server(&self) -> bool {
        self.builds(&["serverInfo", "ServerInfo", "server_info", "supportedVersions", "SupportedVersions"])
            || (self.builds(&["protocolVersion", "ProtocolVersion"])
                && self.builds(&["capabilities", "Capabilities"])
                && !self.builds(&["clientInfo", "ClientInfo", "client_info"]))
    }
}

fn examine<'w>(package: &Code<'w>, row: Package, seeds: &[&'w File], draft: &mut Draft) {
    let uses_sdk = package.files.iter().any(|file| !is_test_path(file.path()) && has_sdk(file));
    // Beside an SDK, or in a folder of unrelated scripts, all the evidence has to be in one file.
    let alone = seeds.iter().map(|&file| Code { files: vec![file] });
    let mut servers: Vec<_> = alone.filter_map(|code| Some((handshake(&code)?, code))).collect();
    if !uses_sdk && servers.len() <= 1 {
        servers = Vec::from_iter(handshake(package).map(|at| (at, Code { files: package.files.clone() })));
    }
    for (handshake, code) in &servers {
        if code.files.iter().any(|file| file.mentions_mcp() && file.contains("server/discover") && is_own_code(file)) {
            draft.note(
                "A server with no SDK names `server/discover`. Only `mcp-migrate analyze` shows whether it is ready.",
            );
        } else {
            report_legacy(code, handshake.clone(), draft);
        }
        report_deprecated(code, draft);
    }
    if !servers.is_empty() && !uses_sdk {
        draft.add_package(row);
    }
}

/// Where this code answers `initialize` or `server/discover`, if it is an MCP server.
fn handshake(code: &Code<'_>) -> Option<Location> {
    let others: Vec<_> = MCP_METHODS.iter().flat_map(|method| code.dispatches(method)).collect();
    let distance = |(file, at): &(&File, Location)| {
        others
            .iter()
            .filter(|(other, _)| other.path() == file.path())
            .map(|(_, other)| other.line.abs_diff(at.line))
            .min()
    };
    if others.is_empty() {
        return None;
    }
    let openings = OPENING_METHODS.iter().flat_map(|method| code.dispatches(method));
    let (_, nearest) = openings.filter_map(|site| Some((distance(&site)?, site.1))).min()?;
    code.describes_a_server().then_some(nearest)
}

fn report_legacy(code: &Code<'_>, handshake: Location, draft: &mut Draft) {
    let message = "This server has no SDK. It answers `initialize` and not `server/discover`, so it speaks only earlier revisions.";
    let remedy = "Move to an SDK that speaks 2026-07-28. Or answer `server/discover`, serve requests with no handshake and add \
                  `resultType` to each result; `mcp-migrate analyze` then lists what is left.";
    draft.report(
        Finding::in_source(&INITIALIZE_HANDSHAKE_REMOVED, handshake, message)
            .owner(Owner::Application)
            .remediation(remedy),
    );

    let is_header = |role: Role<'_>| matches!(role, Role::Key | Role::Accesses(_));
    let mut first_in_file: BTreeMap<&str, Location> = BTreeMap::new();
    for (file, at) in SESSION_HEADERS.iter().flat_map(|header| code.find(header, is_header)) {
        let known = first_in_file.entry(file.path()).or_insert_with(|| at.clone());
        *known = at.min(known.clone());
    }
    // The package may be a client of other servers too.
    for (_, at) in
        first_in_file.into_iter().filter(|(path, _)| !words(path).iter().any(|word| word.starts_with("client")))
    {
        let message = "The server keeps sessions by this header, which new clients neither send nor read.";
        draft.report(Finding::in_source(&MCP_SESSION_ID_REMOVED, at, message).owner(Owner::Application));
    }
}

fn report_deprecated(code: &Code<'_>, draft: &mut Draft) {
    let sent = [
        (&LOGGING_DEPRECATED, "notifications/message"),
        (&ROOTS_DEPRECATED, "roots/list"),
        (&SAMPLING_DEPRECATED, "sampling/createMessage"),
    ];
    for (rule, method) in sent {
        if let Some((_, at)) = code.find(method, |role| role == Role::Sent).into_iter().next() {
            draft.report(Finding::in_source(rule, at, format!("The server sends `{method}`.")));
        }
    }
}
