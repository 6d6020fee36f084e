//! Where a module uses each part of an SDK.

use std::collections::HashMap;

use aho_corasick::AhoCorasick;

use super::packages::Module;
use super::sdk::{Release, Sdk};
use crate::finding::{Finding, Level, Rule, SPEC_TARGET};
use crate::lang::go::{Node, Program, Source, Symbol, Type};
use crate::manifest::go::ModuleVersion;
use crate::patch::facts::Use;
use crate::patch::model::rules::SOURCE_UNREADABLE;
use crate::patch::model::{Draft, unreadable};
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

/// One module's use of one SDK.
pub(super) struct Usage<'p> {
    pub(super) sdk: &'static Sdk,
    /// The version that the source is written for.
    pub(super) from: ModuleVersion,
    /// The files that may concern the SDK.
    pub(super) sources: Vec<Source<'p>>,
    /// Whether any file of the module may have a `jsonschema` struct tag or method.
    pub(super) has_schema_tags: bool,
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
        program: &'p Program<'p>,
        module: &Module<'p>,
        sdk: &'static Sdk,
        from: ModuleVersion,
        draft: &mut Draft,
    ) -> Self {
        let signs = prefilter(sdk, &from);
        let has_sign =
            |file: &File| file.text().is_ok_and(|text| signs.as_ref().is_none_or(|signs| signs.is_match(text)));
        let imports_sdk = |file: &File| file.text().is_err() || file.contains(&sdk.module);
        let in_module = |file: &File| module.sources.binary_search_by_key(&file.path(), |own| own.path()).is_ok();
        let has_schema_tags = module.sources.iter().any(|file| file.contains("jsonschema"));
        let mut usage = Self { sdk, from, sources: Vec::new(), has_schema_tags, by_name: HashMap::new() };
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
        let signs = [SPEC_TARGET, "20260728", "InputRequest", "Modern"];
        let knows_both = !self.is_moving() && signs.iter().any(|sign| site.source.file.contains(sign));
        if knows_both && finding.rule.level != Level::Deprecated { finding.inferred() } else { finding }
    }

    /// Where the module serves Streamable HTTP.
    pub(super) fn http_servers(&self) -> Vec<Node<'p>> {
        self.served_uses(&self.sdk.roles.http)
    }

    pub(super) fn serves_stdio(&self) -> bool {
        !self.served_uses(&self.sdk.roles.stdio).is_empty()
    }
}
