//! Moves the source of one unit from `@modelcontextprotocol/sdk` to the v2 packages.

mod constructors;
mod content;
mod context;
mod doubles;
mod entry;
mod errors;
mod flow;
mod handlers;
mod hazards;
mod helper_module;
mod helpers;
mod loose_types;
mod manual;
mod mentions;
mod modules;
mod open_types;
mod params;
mod protocol_types;
mod receivers;
mod registration;
mod results;
mod routes;
mod sdk;
#[cfg(test)]
mod tests;
mod typings;
mod zod;

use std::collections::BTreeSet;

use context::Context;
use helper_module::Helper;

use crate::lang::typescript::{Alias, Program, Sources};
use crate::patch::model::{Draft, Options, unreadable};
use crate::workspace::Workspace;

/// What the manifest says about one package of the unit.
pub(crate) struct Package {
    pub(crate) dir: String,
    /// Its sources, without those of nested packages.
    pub(crate) files: Vec<String>,
    /// The name under which other members import it.
    pub(crate) name: Option<String>,
    /// Whether it has `"type": "module"`.
    pub(crate) is_module: bool,
    /// Whether its compiler demands extensions in ES imports, and leaves `import()` in CommonJS output.
    pub(crate) compiles_for_node: bool,
    pub(crate) zod: Zod,
    /// The old SDK's name, and its aliases.
    pub(crate) sdk_names: Vec<String>,
    /// The oldest release of the SDK that it may be running on.
    pub(crate) oldest_sdk: Option<semver::Version>,
    /// Every dependency that it, or its workspace's root, declares.
    pub(crate) declared: BTreeSet<String>,
    /// What it could be importing only because the old SDK installs it.
    pub(crate) inherited: Vec<&'static str>,
    /// The dependencies that instrument a server of the new SDK as they did an old one.
    pub(crate) server_wrappers: Vec<String>,
    pub(crate) aliases: Vec<Alias>,
}

impl Package {
    /// Whether it is known to allow a release of the old SDK before this one.
    fn is_before(&self, major: u64, minor: u64) -> bool {
        self.oldest_sdk.as_ref().is_some_and(|it| (it.major, it.minor) < (major, minor))
    }
}

/// The major version that `import … from "zod"` gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zod {
    V3,
    V4,
}

/// What became of one package's source.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    /// The packages that the new code imports, with the undeclared ones that came through the old SDK.
    pub(crate) needs: BTreeSet<String>,
    /// Those that only its tests import.
    pub(crate) test_needs: BTreeSet<String>,
    /// The paths of new files.
    pub(crate) created: Vec<String>,
    /// Whether new code imports `zod/v4`, which zod 3 has only from 3.25 on.
    pub(crate) loads_zod_4: bool,
}

impl Outcome {
    fn need(&mut self, package: &str, by_test: bool) {
        if !by_test {
            self.test_needs.remove(package);
            self.needs.insert(package.to_owned());
        } else if !self.needs.contains(package) {
            self.test_needs.insert(package.to_owned());
        }
    }
}

/// Adds findings and edits to the draft. Returns an outcome for each package.
pub(crate) fn migrate(
    workspace: &Workspace,
    packages: &[Package],
    options: &Options,
    draft: &mut Draft,
) -> Vec<Outcome> {
    let files = packages.iter().flat_map(|package| &package.files).filter_map(|path| workspace.file(path));
    let names: Vec<_> = packages.iter().map(|package| (package.dir.as_str(), package.name.as_deref())).collect();
    let sources = Sources::new(files.collect(), &names).with_aliases(packages.iter().flat_map(|it| it.aliases.clone()));
    let program = Program::new(&sources);
    let mut cx = Context::new(workspace, &sources, &program, packages, options, draft);

    let handlers = upgrade(&mut cx);
    entry::rewrite(&mut cx, &handlers);
    let created = helper_module::generate(&mut cx);
    let edits = cx.settle();
    note_inherited(&mut cx, &sources);
    for (file, why) in sources.unreadable().filter(|(file, _)| cx.sdk.is_imported_by(file)).collect::<Vec<_>>() {
        cx.draft.hold(unreadable(file, why));
    }
    edits.into_iter().for_each(|(file, edits)| cx.draft.edit(file.path(), edits));
    created.into_iter().for_each(|(path, text)| cx.draft.create(path, text));
    cx.finish()
}

/// The rewrites of the SDK's API. On code that has moved already, only the findings are left to make.
/// Returns the low-level handlers.
fn upgrade<'a>(cx: &mut Context<'a>) -> Vec<handlers::Keyed<'a>> {
    let loads = modules::old_loads(cx);
    let survey = registration::Survey::of(cx);
    let router = modules::Router::new(cx, survey.is_emulated());
    modules::adopt(cx, &router, &loads);
    let keyed = handlers::rewrite(cx);
    let mut callbacks: Vec<_> = keyed.iter().filter_map(handlers::Keyed::handler).collect();
    if !loads.is_empty() {
        handlers::type_results(cx, &keyed, router.loosened("Tool").is_some());
        handlers::drop_result_schemas(cx);
        callbacks.extend(registration::rewrite(cx, &survey));
        open_types::cast_arguments(cx, &survey);
        open_types::cast_client_reads(cx);
        errors::rewrite(cx);
        typings::rewrite(cx);
        constructors::rewrite(cx, &keyed);
        doubles::rekey(cx, &keyed);
        doubles::complete_registered_tools(cx);
        if !survey.is_emulated() {
            doubles::rename_methods(cx);
        }
    }
    let flow = flow::rewrite(cx, &router, &callbacks);
    manual::report(cx, &keyed, &flow);
    if !loads.is_empty() {
        hazards::report(cx, &flow);
        content::report(cx);
        params::report(cx, &keyed);
    }
    modules::complete(cx, &router, &loads);
    doubles::rewrite_module_mocks(cx, &router, &loads);
    mentions::rewrite(cx, &router, &loads);
    keyed
}

fn note_inherited(cx: &mut Context<'_>, sources: &Sources<'_>) {
    if cx.old_files.is_empty() {
        return;
    }
    let undeclared: Vec<_> =
        BTreeSet::from_iter(cx.packages.iter().flat_map(|it| it.inherited.clone())).into_iter().collect();
    for (file, name) in sources.importing(&undeclared) {
        if cx.package(file).inherited.contains(&name) {
            cx.outcome(file.path()).need(name, file.is_test());
        }
    }
}
