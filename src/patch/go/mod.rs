//! Finds and migrates Go modules that use `modelcontextprotocol/go-sdk` or `mark3labs/mcp-go`.

mod changes;
mod checks;
mod guidance;
mod manifest;
mod modules;
mod rewrites;
mod sdk;
#[cfg(test)]
mod tests;
mod usage;

use std::collections::BTreeMap;

use changes::Changes;
pub(super) use guidance::GUIDANCE;
use modules::{Group, Module};
use sdk::Sdk;
use usage::{Mentions, Usage};

use super::{Draft, Options, Package, Status, Unit};
use crate::lang::go::Program;
use crate::workspace::Workspace;

pub(super) fn discover<'w>(workspace: &'w Workspace, options: &'w Options) -> Vec<Unit<'w>> {
    // A `go.mod` names exact versions, so there is never anything to cap.
    if options.pin {
        return Vec::new();
    }
    let unit = |group: Group<'w>| {
        let folders = group.modules.iter().map(|module| module.folder().to_owned()).collect();
        Unit::new(folders, move |draft| migrate(workspace, &group, options, draft))
    };
    modules::groups(workspace).into_iter().map(unit).collect()
}

fn migrate<'w>(workspace: &'w Workspace, group: &Group<'w>, options: &Options, draft: &mut Draft<'w>) {
    let files = group.modules.iter().flat_map(|module| module.sources_by_package());
    let program = Program::new(files.collect(), sdk::signature);
    let mut outcomes = Vec::new();
    for module in &group.modules {
        for sdk in sdk::ALL {
            if let Some(package) = manifest::package(group, module, sdk) {
                let changes = migrate_module(&program, group, module, sdk, options);
                outcomes.push((module, package, changes));
            }
        }
    }

    let readable = manifest::report_unreadable(group, draft);
    let held = !readable || outcomes.iter().any(|(_, _, changes)| changes.holds());
    if let Some((module, ..)) = outcomes.iter().find(|(.., changes)| changes.holds() && group.modules.len() > 1) {
        draft.note(format!("The Go modules that are built with {} are held with it.", module.manifest.file.path()));
    }
    let upgrades = outcomes.iter().filter_map(|(module, _, changes)| Some((*module, changes.upgrade?)));
    let upgrades: Vec<(&Module<'w>, &Sdk)> = upgrades.filter(|_| !held).collect();
    // A module with both SDKs is one program, so its rows agree.
    let mut statuses: BTreeMap<&str, Status> = BTreeMap::new();
    for (module, _, changes) in &outcomes {
        let status = statuses.entry(module.folder()).or_insert(Status::Ready);
        *status = changes.status(held).max(*status);
    }
    for (module, package, changes) in outcomes {
        let upgraded = upgrades.iter().any(|(upgraded, _)| upgraded.folder() == module.folder());
        let next_steps = if upgraded { manifest::next_steps(workspace, group, module) } else { Vec::new() };
        draft.add_package(Package { status: statuses[module.folder()], next_steps, ..package });
        changes.finish(workspace, held, draft);
    }
    manifest::raise_go_everywhere(workspace, group, &upgrades, draft);
    for module in &group.modules {
        manifest::report_frameworks(module, draft);
    }
}

/// Everything that moving one module's use of one SDK takes.
fn migrate_module<'p>(
    program: &'p Program<'p>,
    group: &Group<'p>,
    module: &Module<'p>,
    sdk: &'static Sdk,
    options: &Options,
) -> Changes<'p> {
    let mut changes = Changes::default();
    let Some(from) = manifest::upgrade(group, module, sdk, &mut changes) else { return changes };
    let mentions = Mentions::gather(program, module, sdk, &mut changes);
    let usage = Usage { sdk, from, mentions };
    if !usage.from.before(sdk.oldest_supported) {
        rewrites::api(&usage, &mut changes);
        rewrites::entry_points(&usage, options, &mut changes);
    }
    checks::all(&usage, &mut changes);
    changes
}
