//! Paths of this machine, as the `/`-separated text that reports and filters work with.

use std::path::{MAIN_SEPARATOR, Path};

use crate::workspace::paths;

pub(super) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

pub(super) fn current_folder() -> String {
    slashed(&Path::new(".").canonicalize().unwrap_or_default())
}

/// With links resolved as far as the path exists, so that it can be compared with a workspace's root.
pub(super) fn absolute(path: &Path) -> String {
    match path.canonicalize() {
        Ok(real) => slashed(&real),
        Err(_) if path.is_absolute() => slashed(path),
        Err(_) => format!("/{}", paths::join(&current_folder(), &slashed(path))),
    }
}
