//! Finds JavaScript and TypeScript packages, and moves them from `@modelcontextprotocol/sdk` to the version 2 packages.
//!
//! Each part uses only those before it: `sdk`, `compat`, `context`, `rewrites`, `checks`, `source`, `packages`.

mod checks;
mod compat;
mod context;
mod packages;
mod rewrites;
mod sdk;
mod source;
#[cfg(test)]
mod tests;

pub(super) use packages::discover;
