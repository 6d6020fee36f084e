//! Where a module uses each part of an SDK.

use std::collections::HashMap;

use super::changes::Changes;
use super::modules::Module;
use super::sdk::{Release, Sdk};
use crate::finding::{Finding, Level, Rule};
use crate::lang::go::{Code, Program, Source, Symbol, Type};
use crate::manifest::go::ModuleVersion;
use crate::patch::rules::SOURCE_UNREADABLE;
use crate::workspace::File;

/// A file that does not import the SDK is still read when it has one of these: it may be handed the SDK's values.
const SIGNS: &[&str] = &[
    "Params.Arguments",
    "Session.",
    "Mcp-Session-I",
    "mcp-session-id",
    "MCP-Session-I",
    "Allow-Headers",
    "AllowHeaders",
    "AllowedHeaders",
];

/// The mentions in the files that concern one SDK.
#[derive(Default)]
pub(super) struct Mentions<'p> {
    by_name: HashMap<&'p str, Vec<Code<'p>>>,
    types: Vec<Code<'p>>,
    /// Whether any file of the module may have a `jsonschema` struct tag or method.
    pub(super) has_schema_tags: bool,
}

impl<'p> Mentions<'p> {
    /// Holds the module when a file that imports the SDK cannot be read.
    pub(super) fn gather(program: &'p Program<'p>, module: &Module<'p>, sdk: &Sdk, changes: &mut Changes<'p>) -> Self {
        let imports_sdk = |file: &File| file.text().is_err() || file.contains(sdk.module);
        let in_module = |file: &File| module.sources.binary_search_by_key(&file.path(), |own| own.path()).is_ok();
        let wanted =
            |file: &File| in_module(file) && (imports_sdk(file) || SIGNS.iter().any(|sign| file.contains(sign)));
        let has_schema_tags = module.sources.iter().any(|file| file.contains("jsonschema"));
        let mut mentions = Self { has_schema_tags, ..Self::default() };
        for (file, source) in program.sources(wanted) {
            let fault = match source.and_then(|source| Ok((source, source.mentions()?))) {
                Ok((source, found)) => {
                    mentions.types.extend(found.iter().filter_map(|(_, code)| code.of_kind("qualified_type")));
                    found.into_iter().for_each(|(name, code)| mentions.by_name.entry(name).or_default().push(code));
                    source.syntax_error().map(|range| (range, "has a syntax error".to_owned()))
                }
                Err(why) => Some((0..0, why.to_string())),
            };
            if let Some((range, why)) = fault.filter(|_| imports_sdk(file)) {
                changes.hold(Finding::in_source(&SOURCE_UNREADABLE, file.location(range), format!("The file {why}.")));
            }
        }
        mentions
    }

    /// Every qualified type, in the order of the files.
    pub(super) fn types(&self) -> impl Iterator<Item = Code<'p>> {
        self.types.iter().copied()
    }
}

/// One module's use of one SDK.
pub(super) struct Usage<'p> {
    pub(super) sdk: &'static Sdk,
    /// The version that the source is written for.
    pub(super) from: ModuleVersion,
    pub(super) mentions: Mentions<'p>,
}

impl<'p> Usage<'p> {
    /// Whether this is `sdk`, at a version before `release`.
    pub(super) fn predates(&self, sdk: &Sdk, release: Release) -> bool {
        self.sdk == sdk && self.from.before(release)
    }

    /// Every selector, qualified type and keyed element with this name, whatever it refers to.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = Code<'p>> {
        self.mentions.by_name.get(name).into_iter().flatten().copied()
    }

    /// The places that refer to a part of the SDK.
    ///
    /// | `api` | Matches |
    /// |---|---|
    /// | `server.WithLogging` | that name of the package `server` |
    /// | `mcp.Tool.Name` | that member, where its owner is known to be of that type |
    /// | `server.*.RequestRoots` | a member with a telling name, unless its owner is known not to be the SDK's |
    pub(super) fn uses(&self, api: &str) -> Vec<Code<'p>> {
        let Some((path, name)) = api.rsplit_once('.') else { return Vec::new() };
        let matches = |code: &Code<'p>| match path.split_once('.') {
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
    pub(super) fn served_uses(&self, apis: &[&str]) -> Vec<Code<'p>> {
        apis.iter().flat_map(|api| self.uses(api)).filter(|code| !code.source.is_test()).collect()
    }

    /// Whether `symbol` is the SDK's `package.Name`.
    pub(super) fn is(&self, symbol: Symbol<'_>, api: &str) -> bool {
        self.sdk.package_of(symbol.package).map(|package| (package, symbol.name)) == api.split_once('.')
    }

    pub(super) fn is_imported_by(&self, source: Source<'_>) -> bool {
        source.imported().any(|path| self.sdk.package_of(path).is_some())
    }

    /// A finding about code that fails for new clients. Where the author has already written for both eras, the
    /// site may be reached only by old ones, which is more than can be told from here.
    pub(super) fn finding(&self, rule: &'static Rule, site: Code<'p>, message: impl Into<String>) -> Finding {
        let finding = Finding::in_source(rule, site.location(), message);
        let signs = ["2026-07-28", "20260728", "InputRequest", "Modern"];
        let knows_both = self.from >= self.sdk.needs && signs.iter().any(|sign| site.source.file.contains(sign));
        if knows_both && rule.level != Level::Deprecated { finding.inferred() } else { finding }
    }

    /// Where the module serves Streamable HTTP.
    pub(super) fn http_servers(&self) -> Vec<Code<'p>> {
        self.served_uses(&[
            "mcp.NewStreamableHTTPHandler",
            "mcp.StreamableServerTransport",
            "server.NewStreamableHTTPServer",
        ])
    }

    pub(super) fn serves_stdio(&self) -> bool {
        let go_sdk = ["mcp.StdioTransport", "mcp.NewStdioTransport", "mcp.IOTransport"];
        !self.served_uses(&go_sdk).is_empty()
            || !self.served_uses(&["server.ServeStdio", "server.NewStdioServer"]).is_empty()
    }
}

/// The last name of an API as [`Usage::uses`] takes it.
pub(super) fn short_name(api: &str) -> &str {
    api.rsplit('.').next().unwrap_or(api)
}
