//! Moves Python packages from `mcp` 1.x to 2.x, and from `fastmcp` 2 or 3 to 4.

mod checks;
mod compat;
mod context;
mod fallbacks;
mod migrate;
mod packages;
mod prefilter;
mod rewrites;
mod rows;
mod scan;
mod sdk;
mod spelling;
mod style;
#[cfg(test)]
mod tests;

use crate::patch::model::{Options, Unit};
use crate::workspace::Workspace;

pub(super) fn discover<'w>(workspace: &'w Workspace, options: &'w Options) -> Vec<Unit<'w>> {
    let unit = |packages: Vec<packages::PythonPackage<'w>>| {
        let paths = packages.iter().map(|package| package.path.to_owned()).collect();
        Unit::new(paths, move |draft| migrate::run(workspace, &packages, options, draft))
    };
    packages::units(workspace).into_iter().map(unit).collect()
}
