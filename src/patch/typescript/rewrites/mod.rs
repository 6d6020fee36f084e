//! The rewrites of the source. Each file opens with what it changes.

pub(super) mod auth_router;
mod barrels;
pub(super) mod callbacks;
pub(super) mod clients;
pub(super) mod constructors;
pub(super) mod doubles;
pub(super) mod earlier_helpers;
pub(super) mod entry;
pub(super) mod errors;
pub(super) mod externals;
pub(super) mod flow;
pub(super) mod handlers;
pub(super) mod helper_module;
pub(super) mod hosts;
pub(super) mod mentions;
pub(super) mod modules;
pub(super) mod registration;
pub(super) mod router;
pub(super) mod types;
pub(super) mod zod;
