//! The harness shared by every test of the binary.
//!
//! Helpers panic with what went wrong: in a test, that is the report.

pub(crate) mod client;
pub(crate) mod fixture;
pub(crate) mod listen;
pub(crate) mod project;
pub(crate) mod run;
pub(crate) mod sdk;
pub(crate) mod server;
pub(crate) mod stream;
pub(crate) mod toolchain;

use std::path::{Path, PathBuf};

/// A path below `testdata/`.
pub(crate) fn testdata(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(relative)
}
