//! Paths of this machine, as the `/`-separated text that reports and filters work with.

use std::path::Path;

use crate::workspace::paths::normal;
pub(super) use crate::workspace::paths::slashed;

pub(super) fn current_folder() -> String {
    slashed(&dunce::canonicalize(".").unwrap_or_default())
}

/// With links resolved as far as the path exists, so that it can be compared with a workspace's root.
pub(super) fn absolute(path: &Path) -> String {
    match dunce::canonicalize(path) {
        Ok(real) => slashed(&real),
        Err(_) if path.is_absolute() => slashed(path),
        Err(_) => slashed(&normal(&Path::new(&current_folder()).join(path))),
    }
}
