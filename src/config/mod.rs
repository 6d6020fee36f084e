//! What a team stores: `mcp-migrate.toml`, the baseline, ignore comments and lists of servers.

pub(crate) mod baseline;
mod gate;
pub(crate) mod ignore;
pub(crate) mod servers;
mod settings;

pub(crate) use gate::{FailOn, Strictness, Threshold};
pub(crate) use settings::{Config, FILE_NAME, PackageSettings};
