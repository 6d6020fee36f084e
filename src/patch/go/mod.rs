//! Finds and migrates Go modules that use `modelcontextprotocol/go-sdk` or `mark3labs/mcp-go`.

mod checks;
mod compat;
mod context;
mod logging;
mod packages;
mod rewrites;
mod sdk;
#[cfg(test)]
mod tests;
mod usage;

use context::Context;
use packages::{Group, manifest};
use usage::Usage;

use crate::lang::go::Program;
use crate::patch::model::{Draft, Options, Package, Unit};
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
    packages::groups(workspace).into_iter().map(unit).collect()
}

fn migrate(workspace: &Workspace, group: &Group<'_>, options: &Options, draft: &mut Draft) {
    manifest::report_unreadable(group, draft);
    let files = group.modules.iter().flat_map(|module| module.sources_by_package());
    let program = Program::new(files.collect(), sdk::signature);
    let mut upgrades = Vec::new();
    let mut cx = Context::new(draft);
    for module in &group.modules {
        for sdk in sdk::all() {
            let Some(mut package) = manifest::package(group, module, sdk) else { continue };
            if let Some(from) = manifest::upgrade(group, module, sdk, &mut package, cx.draft) {
                let usage = Usage::gather(workspace, &program, module, sdk, from, options, cx.draft);
                rewrites::all(&usage, options, &mut cx);
                checks::all(&usage, &mut cx);
                if usage.is_moving() {
                    upgrades.push((module, sdk));
                    package = Package { next_steps: manifest::next_steps(workspace, group, module), ..package };
                }
            }
            cx.draft.add_package(package);
        }
    }
    cx.finish();

    if !draft.is_held() {
        manifest::raise_go_everywhere(workspace, group, &upgrades, draft);
    }
    for module in &group.modules {
        manifest::report_frameworks(module, draft);
    }
}
