//! Python packages and their manifests: finding them, what stands in the way of an upgrade, and the edits for one.

pub(super) mod blockers;
mod discover;
mod floors;
pub(super) mod frameworks;
pub(super) mod launchers;
mod package;
pub(super) mod requirements;

pub(super) use discover::units;
pub(super) use package::{
    InUse, Lock, PythonPackage, finding, imports_any, imports_sdk, is_setup_file, is_side_code, is_test,
};
