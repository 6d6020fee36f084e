//! Modules and workspaces: which move together, and what their manifests need.

pub(super) mod manifest;
mod modules;

pub(super) use modules::{Group, Module, groups};
