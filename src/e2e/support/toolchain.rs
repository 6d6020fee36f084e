//! Checks for the programs that a test needs.

use std::io::Write;
use std::path::PathBuf;

/// Returns from the test, saying so, unless every named program is on `PATH`.
///
/// `require!("node", "npm")`. With `CI` set, a missing program fails the test instead.
macro_rules! require {
    ($($program:expr),+) => {
        if !$crate::support::toolchain::available(&[$($program),+]) {
            return;
        }
    };
}
pub(crate) use require;

/// Whether every program is on `PATH`; use [`require!`].
pub(crate) fn available(programs: &[&str]) -> bool {
    let Some(missing) = programs.iter().find(|program| find(program).is_none()) else {
        return true;
    };
    assert!(std::env::var_os("CI").is_none(), "`{missing}` is not installed, and CI is set");
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    // `eprintln!` would be swallowed with the rest of a passing test's output.
    let _ = writeln!(std::io::stderr(), "skipped {test}: `{missing}` is not installed");
    false
}

/// Where a program is on `PATH`.
pub(crate) fn find(program: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())
}
