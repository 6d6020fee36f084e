//! What the languages and the engine say to each other. It uses nothing else in `patch`.

mod draft;
mod package;
mod partition;
pub(crate) mod rules;

pub(crate) use draft::{Decision, Draft, Overrides, unreadable};
pub(crate) use package::{Ecosystem, Package, Status};
pub(crate) use partition::Partition;

/// The choices that change what the rewrites do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Only cap open-ended requirements below the new major version.
    pub(crate) pin: bool,
    /// Upgrade the SDK, and leave the entry point.
    pub(crate) sdk_only: bool,
    /// Take the new SDK's defaults in place of adapters, and note what clients will notice.
    pub(crate) native: bool,
    /// Let a route that has only HTTP+SSE take new clients too.
    pub(crate) add_http: bool,
}

/// Packages that move together, wholly or not at all.
pub(crate) struct Unit<'w> {
    /// The folder of each package, or the file of a script with no manifest.
    pub(crate) paths: Vec<String>,
    /// Reports the unit's packages and sites. It runs again after an optional rewrite has failed.
    pub(crate) migrate: Box<dyn Fn(&mut Draft) + Send + 'w>,
}

impl<'w> Unit<'w> {
    pub(crate) fn new(paths: Vec<String>, migrate: impl Fn(&mut Draft) + Send + 'w) -> Self {
        Self { paths, migrate: Box::new(migrate) }
    }
}
