//! Turns a workspace into a plan: the edits that migrate it, and the work that is left for a person.

mod draft;
mod error_codes;
mod filter;
mod gather;
mod go;
mod handwritten;
mod identity;
mod merge;
mod npm;
mod other_sdks;
mod package;
mod partition;
mod plan;
mod python;
pub(crate) mod rules;
mod seal;
mod typescript;

pub(crate) use draft::Draft;
pub(crate) use filter::Filter;
pub(crate) use identity::start_command;
pub(crate) use package::{Package, Status};
pub(crate) use plan::{Plan, Request, plan};

use crate::workspace::Workspace;

/// Finds one ecosystem's units. It reads manifests and filters text; parsing waits for the units, which run in parallel.
type Discover = for<'w> fn(&'w Workspace, &'w Options) -> Vec<Unit<'w>>;

const ECOSYSTEMS: &[Discover] =
    &[npm::discover, python::discover, go::discover, other_sdks::discover, handwritten::discover];

/// The choices that change what the rewrites do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Only cap open-ended requirements below the new major version.
    pub(crate) pin: bool,
    /// Upgrade the SDK, and leave the entry point.
    pub(crate) sdk_only: bool,
}

/// Packages that move together, wholly or not at all.
pub(crate) struct Unit<'w> {
    /// The folder of each package, or the file of a script with no manifest.
    paths: Vec<String>,
    migrate: Box<dyn FnOnce(&mut Draft<'w>) + Send + 'w>,
}

impl<'w> Unit<'w> {
    pub(crate) fn new(paths: Vec<String>, migrate: impl FnOnce(&mut Draft<'w>) + Send + 'w) -> Self {
        Self { paths, migrate: Box::new(migrate) }
    }

    #[cfg(test)]
    pub(crate) fn draft(self) -> Draft<'w> {
        let mut draft = Draft::default();
        (self.migrate)(&mut draft);
        draft
    }
}
