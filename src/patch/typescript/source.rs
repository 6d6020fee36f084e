//! Runs the rewrites and the checks on the source of one unit, in order.

use std::collections::BTreeSet;

use super::checks::{confirmations, content, hazards, params, sessions, uses};
use super::context::{Context, Outcome, Package};
use super::rewrites::callbacks::Keyed;
use super::rewrites::router::Router;
use super::rewrites::types::{loose, open, typings};
use super::rewrites::{
    auth_router, clients, constructors, doubles, earlier_helpers, entry, errors, externals, flow, handlers,
    helper_module, hosts, mentions, modules, registration,
};
use crate::lang::typescript::{Program, Sources};
use crate::patch::model::{Draft, Options, unreadable};
use crate::workspace::Workspace;

/// Adds findings and edits to the draft. Returns an outcome for each package.
pub(super) fn migrate(
    workspace: &Workspace,
    packages: &[Package],
    options: &Options,
    draft: &mut Draft,
) -> Vec<Outcome> {
    let files = packages.iter().flat_map(|package| &package.files).filter_map(|path| workspace.file(path));
    let names: Vec<_> = packages.iter().map(|package| (package.dir.as_str(), package.name.as_deref())).collect();
    let sources =
        Sources::new(files.collect(), &names).with_aliases(packages.iter().flat_map(|item| item.aliases.clone()));
    let sources = sources.with_layout(packages.iter().map(|package| package.layout).next().unwrap_or_default());
    let program = Program::new(&sources);
    let mut cx = Context::new(workspace, &sources, &program, packages, options, draft);

    let handlers = upgrade(&mut cx);
    entry::rewrite(&mut cx, &handlers);
    earlier_helpers::mend(&mut cx);
    helper_module::generate(&mut cx);
    cx.edit_imports();
    externals::rewrite(&mut cx);
    note_inherited(&mut cx, &sources);
    for (file, why) in sources.unreadable().filter(|(file, _)| cx.sdk.is_imported_by(file)).collect::<Vec<_>>() {
        cx.draft.hold(unreadable(file, why));
    }

    cx.finish()
}

/// The rewrites of the SDK's API. On code that has moved already, only the findings are left to make.
/// Returns the low-level handlers.
fn upgrade<'a>(cx: &mut Context<'a>) -> Vec<Keyed<'a>> {
    let loads = modules::old_loads(cx);
    let is_moving = !loads.is_empty() || cx.has_host();
    let survey = registration::Survey::of(cx);
    let router = Router::new(cx, survey.is_emulated(), loose::needed(cx), flow::types_rely_on_flat_context(cx));
    modules::adopt(cx, &router, &loads);
    let keyed = handlers::rewrite(cx);
    let mut callbacks: Vec<_> = keyed.iter().filter_map(Keyed::handler).collect();
    if is_moving {
        handlers::type_results(cx, &keyed, router.loosened("Tool").is_some());
        handlers::drop_result_schemas(cx);
        callbacks.extend(registration::rewrite(cx, &survey));
        callbacks.extend(hosts::app_handlers(cx));
        hosts::rewrite(cx, survey.is_emulated());
        open::cast_arguments(cx, &survey);
        open::cast_client_reads(cx);
        errors::rewrite(cx);
        auth_router::rewrite(cx);
        typings::rewrite(cx);
        constructors::rewrite(cx, &keyed);
        doubles::rekey(cx, &keyed);
        doubles::complete_registered_tools(cx);
        if !survey.is_emulated() {
            doubles::rename_methods(cx);
        }
    }
    let flow = flow::rewrite(cx, router.keeps_flat_context, &callbacks);
    let served = clients::rewrite(cx, &keyed, &flow);
    uses::report(cx, &keyed, &flow, &served);
    sessions::report(cx, &keyed, &flow, &served);
    if is_moving {
        hazards::report(cx, &flow);
        content::report(cx);
        confirmations::report(cx, &served);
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
        BTreeSet::from_iter(cx.packages.iter().flat_map(|item| item.inherited.clone())).into_iter().collect();
    for (file, name) in sources.importing(&undeclared) {
        if cx.package(file).inherited.contains(&name) {
            cx.outcome(file.path()).need(name, file.is_test());
        }
    }
}
