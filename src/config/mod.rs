//! What a team stores: `mcp-migrate.toml`, the baseline, ignore comments and lists of servers.

mod gate;

pub(crate) use gate::{FailOn, Strictness, Threshold};
