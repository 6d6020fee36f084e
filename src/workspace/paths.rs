//! Workspace paths: relative to the root, with `/` between folders. The root itself is `""`.

use std::path::{MAIN_SEPARATOR, MAIN_SEPARATOR_STR, Path, PathBuf};

/// A path of the system, with `/` between folders on Windows too.
pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The folder that holds `path`.
pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `path` itself, then each folder above it, ending with the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

/// Whether `path` is `folder` or lies below it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether a path that [`join`] returned stays below the root.
pub(crate) fn is_inside_root(path: &str) -> bool {
    !is_within(path, "..")
}

/// `relative` as seen from `folder`, with `.` and `..` resolved. What lies outside the root starts with `..`.
pub(crate) fn join(folder: &str, relative: &str) -> String {
    without_dots(folder.split('/').chain(relative.split('/'))).join("/")
}

/// An absolute path of the system with `.` and `..` resolved by their spelling, since it may not exist yet.
pub(crate) fn normal(path: &Path) -> PathBuf {
    without_dots(path.iter()).into_iter().collect()
}

fn without_dots<'p, Part: PartialEq<str> + ?Sized>(parts: impl Iterator<Item = &'p Part>) -> Vec<&'p Part> {
    let mut kept: Vec<&Part> = Vec::new();
    for part in parts.filter(|part| **part != *"" && **part != *".") {
        match kept.last() {
            // Nothing lies above the system's root.
            Some(last) if *part == *".." && **last == *MAIN_SEPARATOR_STR => {}
            Some(last) if *part == *".." && **last != *".." => drop(kept.pop()),
            _ => kept.push(part),
        }
    }
    kept
}

/// The way from `folder` to `path`, such as `../lib/a.ts`; empty when they are the same.
pub(crate) fn relative(folder: &str, path: &str) -> String {
    let split = |path| str::split(path, '/').filter(|part| !part.is_empty());
    let shared = split(folder).zip(split(path)).take_while(|(a, b)| a == b).count();
    let up = split(folder).skip(shared).map(|_| "..");
    up.chain(split(path).skip(shared)).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_join_and_part() {
        assert_eq!(join("a/b", "../c/./d.ts"), "a/c/d.ts");
        assert_eq!(join("", "../../x"), "../../x");
        assert_eq!(normal(Path::new("/../a/./b/../c")), Path::new("/a/c"));
        assert_eq!(relative("a/b", "a/c/d.ts"), "../c/d.ts");
        assert_eq!(ancestors("a/b").collect::<Vec<_>>(), ["a/b", "a", ""]);
        assert!(is_within("a/b", "a") && !is_within("ab", "a"));
    }
}
