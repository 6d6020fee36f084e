//! Where a module uses each part of an SDK.

use std::collections::HashMap;

use aho_corasick::AhoCorasick;

use super::logging::only_logs;
use super::packages::Module;
use super::sdk::{OTHER_LIBRARIES, Release, Sdk};
use crate::finding::shared_rules::{INITIALIZE_HANDSHAKE_REMOVED, REQUEST_SCOPED_SERVER_REQUESTS_ONLY};
use crate::finding::{Finding, Level, Owner, Rule, SPEC_TARGET};
use crate::lang::go::{Node, Program, Source, Symbol, Type};
use crate::manifest::go::ModuleVersion;
use crate::patch::facts::Use;
use crate::patch::model::rules::SOURCE_UNREADABLE;
use crate::patch::model::{Draft, Options, unreadable};
use crate::workspace::{File, Workspace, paths};

/// A file that does not import the SDK is still read when it has one of these: it may be handed the SDK's values.
const SIGNS: &[&str] = &[
    "Params.Arguments",
    "Session.",
    "Mcp-Session-I",
    "mcp-session-id",
    "MCP-Session-I",
    "\"initialize\"",
    "Allow-Headers",
    "AllowHeaders",
    "AllowedHeaders",
];

/// Where the code that several packages share is written, below the module.
pub(super) const COMPAT_FOLDER: &str = "internal/mcpcompat";

/// Whether an earlier run wrote this file.
pub(super) fn is_generated(source: Source<'_>) -> bool {
    source.file.folder().ends_with(COMPAT_FOLDER)
}

/// One module's use of one SDK.
pub(super) struct Usage<'p> {
    pub(super) workspace: &'p Workspace,
    pub(super) module: &'p Module<'p>,
    pub(super) sdk: &'static Sdk,
    /// The version that the source is written for.
    pub(super) from: ModuleVersion,
    /// The files that may concern the SDK.
    pub(super) sources: Vec<Source<'p>>,
    /// Whether any file of the module may have a `jsonschema` struct tag or method.
    pub(super) has_schema_tags: bool,
    adds_http: bool,
    by_name: HashMap<&'p str, Vec<Node<'p>>>,
}

/// Finds [`SIGNS`], and `.Name` for each member in a row that applies, so that no row is missed.
fn prefilter(sdk: &Sdk, from: &ModuleVersion) -> Option<AhoCorasick> {
    let used = sdk.uses_from(from).flat_map(|row| &row.api);
    let apis = used.chain(sdk.changes_from(from).flat_map(|row| &row.api));
    let members = apis.filter(|api| api.matches('.').count() > 1).map(|api| format!(".{}", Use::last_name(api)));
    AhoCorasick::new(SIGNS.iter().map(|sign| (*sign).to_owned()).chain(members)).ok()
}

impl<'p> Usage<'p> {
    /// Reads the module's files. One that imports the SDK and cannot be read holds the module.
    pub(super) fn gather(
        workspace: &'p Workspace,
        program: &'p Program<'p>,
        module: &'p Module<'p>,
        sdk: &'static Sdk,
        from: ModuleVersion,
        options: &Options,
        draft: &mut Draft,
    ) -> Self {
        let signs = prefilter(sdk, &from);
        let has_sign =
            |file: &File| file.text().is_ok_and(|text| signs.as_ref().is_none_or(|signs| signs.is_match(text)));
        let imports_sdk = |file: &File| file.text().is_err() || file.contains(&sdk.module);
        let in_module = |file: &File| module.sources.binary_search_by_key(&file.path(), |own| own.path()).is_ok();
        let has_schema_tags = module.sources.iter().any(|file| file.contains("jsonschema"));
        let mut usage = Self {
            workspace,
            module,
            sdk,
            from,
            sources: Vec::new(),
            has_schema_tags,
            adds_http: options.add_http,
            by_name: HashMap::new(),
        };
        for (file, source) in program.sources(|file| in_module(file) && (imports_sdk(file) || has_sign(file))) {
            let source = match source {
                Ok(source) => source,
                Err(why) if imports_sdk(file) => {
                    draft.hold(unreadable(file, &why));
                    continue;
                }
                Err(_) => continue,
            };
            for (name, node) in source.mentions() {
                usage.by_name.entry(name).or_default().push(node);
            }
            usage.sources.push(source);
            if imports_sdk(file)
                && let Some(range) = source.syntax_error()
            {
                draft.hold(Finding::in_source(
                    &SOURCE_UNREADABLE,
                    file.location(range),
                    "The file has a syntax error.",
                ));
            }
        }
        usage
    }

    /// Whether the module is on a release that cannot speak 2026-07-28.
    pub(super) fn is_moving(&self) -> bool {
        self.from < self.sdk.first
    }

    /// Node for a release before the oldest supported one needs a port by hand.
    pub(super) fn has_rewrites(&self) -> bool {
        !self.from.before(self.sdk.oldest_supported)
    }

    /// Every `package.Type`.
    pub(super) fn qualified_types(&self) -> impl Iterator<Item = Node<'p>> {
        self.sources.iter().flat_map(|source| source.root().descendants()).filter(|node| node.is("qualified_type"))
    }

    /// Whether this is `sdk`, at a version before `release`.
    pub(super) fn predates(&self, sdk: &Sdk, release: Release) -> bool {
        self.sdk.is(sdk) && self.from.before(release)
    }

    /// Every selector, qualified type and keyed element with this name, whatever it refers to.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = Node<'p>> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    /// The places that refer to a part of the SDK, spelled as `queries/go/README.md` describes.
    pub(super) fn uses(&self, api: &str) -> Vec<Node<'p>> {
        let Some((path, name)) = api.rsplit_once('.') else { return Vec::new() };
        let matches = |code: &Node<'p>| match path.split_once('.') {
            None => code.symbol().is_some_and(|symbol| self.is(symbol, api)),
            Some((_, owner)) => match code.owner().filter(|_| code.symbol().is_none()) {
                Some(Type::Foreign(symbol)) if owner == "*" => self.sdk.package_of(symbol.package).is_some(),
                Some(Type::Foreign(symbol)) => self.is(symbol, path),
                Some(Type::Own(_)) => false,
                None => owner == "*" && code.symbol().is_none() && self.is_imported_by(code.source),
            },
        };
        self.named(name).filter(matches).collect()
    }

    /// The places outside tests that refer to any of `apis`.
    pub(super) fn served_uses(&self, apis: &[impl AsRef<str>]) -> Vec<Node<'p>> {
        apis.iter().flat_map(|api| self.uses(api.as_ref())).filter(|code| !code.source.is_test()).collect()
    }

    /// Whether `symbol` is the SDK's `package.Name`.
    pub(super) fn is(&self, symbol: Symbol<'_>, api: &str) -> bool {
        self.sdk.package_of(symbol.package).map(|package| (package, symbol.name)) == api.split_once('.')
    }

    pub(super) fn is_imported_by(&self, source: Source<'_>) -> bool {
        source.imported().any(|path| self.sdk.package_of(path).is_some())
    }

    /// A finding about code that fails for new clients.
    pub(super) fn finding(&self, rule: &'static Rule, site: Node<'p>, message: impl Into<String>) -> Finding {
        self.with_certainty(Finding::in_source(rule, site.location(), message), site)
    }

    /// Where the author has already written for both eras, the site may be reached only by old clients, which is
    /// more than can be told from here.
    pub(super) fn with_certainty(&self, finding: Finding, site: Node<'p>) -> Finding {
        if self.knows_both_eras(site) && finding.rule.level != Level::Deprecated { finding.inferred() } else { finding }
    }

    /// Whether the file of `site` names the new revision, or uses a part of the SDK that only it has.
    pub(super) fn knows_both_eras(&self, site: Node<'p>) -> bool {
        const NEW_NAMES: [&str; 6] = [
            "ProtocolVersion20260728",
            "InputRequests",
            "InputResponses",
            "InputRequestBuilder",
            "NewInputRequestBuilder",
            "IsModernRequest",
        ];
        let is_new = |node: Node<'p>| {
            node.string() == Some(SPEC_TARGET) || (node.first().is_none() && NEW_NAMES.contains(&node.text()))
        };
        !self.is_moving() && site.source.root().descendants().any(is_new)
    }

    /// What the row about calls back to the client says of this one.
    pub(super) fn question_finding(&self, site: Node<'p>) -> Option<Finding> {
        let row = self.sdk.uses.iter().find(|row| *row.diagnosis.rule == REQUEST_SCOPED_SERVER_REQUESTS_ONLY)?;
        Some(row.diagnosis.finding(site.location(), site.last_name()?.text()))
    }

    /// Where a hook on the handshake is set that does more than log.
    pub(super) fn handshake_hooks(&self) -> Vec<Node<'p>> {
        let does_work = |site: &Node<'p>| {
            let hook = site.assigned().or_else(|| site.call()?.arguments().first().copied());
            !is_generated(site.source) && !hook.and_then(Node::definition).is_some_and(only_logs)
        };
        self.served_uses(&self.sdk.roles.handshake_hook).into_iter().filter(does_work).collect()
    }

    pub(super) fn handshake_finding(&self, site: Node<'p>) -> Finding {
        let message = "This hook runs on the handshake, so it never runs for a new client.";
        self.finding(&INITIALIZE_HANDSHAKE_REMOVED, site, message).owner(Owner::Application)
    }

    /// Each `mcp.NewServer` of the project's own that is given options.
    pub(super) fn servers_with_options(&self) -> Vec<Node<'p>> {
        let has_options = |server: &Node<'p>| {
            let options = server.call().and_then(|call| call.arguments().get(1).copied());
            !is_generated(server.source) && options.is_some_and(|options| !options.is("nil"))
        };
        self.served_uses(&self.sdk.roles.server).into_iter().filter(has_options).collect()
    }

    /// The functions that go-sdk asks for a server. It does so for each request of a new client.
    pub(super) fn server_getters(&self) -> Vec<Node<'p>> {
        let handlers = self.served_uses(&["mcp.NewStreamableHTTPHandler"]).into_iter();
        handlers.filter_map(|site| site.call()?.arguments().first()?.definition()).collect()
    }

    /// Those functions, and the ones that they call.
    pub(super) fn builders_per_request(&self) -> Vec<Node<'p>> {
        let getters = self.server_getters();
        let calls = getters.iter().flat_map(|get| get.descendants()).filter(|node| node.is("call_expression"));
        calls.filter_map(|call| call.field("function")?.definition()).chain(getters.iter().copied()).collect()
    }

    /// Whether the host may stop the process between two requests.
    pub(super) fn is_serverless(&self) -> bool {
        let is_configured = |name: &&str| self.workspace.exists(&paths::join(self.module.folder(), name));
        OTHER_LIBRARIES.serverless.iter().any(|runtime| self.module.imports(runtime))
            || ["vercel.json", "netlify.toml", "serverless.yml"].iter().any(is_configured)
    }

    /// Where the module serves Streamable HTTP, or is asked to.
    pub(super) fn http_servers(&self) -> Vec<Node<'p>> {
        [self.served_uses(&self.sdk.roles.http), self.extended_streams()].concat()
    }

    /// Where HTTP+SSE is served, if the module has no other transport and `--add-http` asks for one.
    pub(super) fn extended_streams(&self) -> Vec<Node<'p>> {
        let is_wanted = self.adds_http && self.served_uses(&self.sdk.roles.http).is_empty() && !self.serves_stdio();
        if is_wanted { self.served_uses(&self.sdk.roles.sse) } else { Vec::new() }
    }

    pub(super) fn serves_stdio(&self) -> bool {
        !self.served_uses(&self.sdk.roles.stdio).is_empty()
    }
}
