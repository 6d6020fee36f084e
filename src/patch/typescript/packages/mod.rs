//! Finds the packages of a workspace, and edits their manifests and the files around them.

mod blockers;
mod declare;
mod formatter;
pub(super) mod frameworks;
mod installed;
mod migrate;
mod native;
mod neighbours;
mod project;
mod shipping;
mod surroundings;
mod tsconfig;
mod units;
mod upgrades;

use std::sync::Arc;

use self::project::Project;
use crate::patch::model::{Options, Unit};
use crate::workspace::Workspace;

pub(crate) fn discover<'w>(workspace: &'w Workspace, options: &'w Options) -> Vec<Unit<'w>> {
    let project = Arc::new(Project::read(workspace));
    let unit = |members: Vec<usize>| {
        let paths = members.iter().map(|index| project.members[*index].path().to_owned()).collect();
        let project = Arc::clone(&project);
        Unit::new(paths, move |draft| migrate::migrate(&project, &members, options, draft))
    };
    units::group(&project).into_iter().map(unit).collect()
}
