//! Which files are tests, by the conventions of each language.

use crate::syntax::Language;

/// `path` counts from the file's package. A script with no extension is judged as JavaScript is.
pub(crate) fn is_test_path(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    match Language::of_path(name) {
        Some(Language::Go) => name.ends_with("_test.go"),
        Some(Language::Python) => is_python_test(folders, name),
        _ => is_script_test(folders, name),
    }
}

/// A stub never runs, so it counts as a test does.
fn is_python_test(folders: &str, name: &str) -> bool {
    name.starts_with("test_")
        || name.ends_with("_test.py")
        || name.ends_with(".pyi")
        || name == "conftest.py"
        || folders.split('/').any(|folder| matches!(folder, "tests" | "test"))
}

fn is_script_test(folders: &str, name: &str) -> bool {
    let is_test_folder = |folder: &str| matches!(folder, "test" | "tests" | "__tests__" | "__mocks__" | "e2e");
    let is_marker = |word: &str| matches!(word.trim_end_matches("helper"), "test" | "tests" | "spec");
    // A server may well offer tools that are about tests: `tools/tests/run.ts`, `src/test-plans.ts`.
    let is_loose_script = matches!(folders, "" | "scripts") && name.split(['.', '-', '_']).next() == Some("test");
    (folders.split('/').any(is_test_folder) && !folders.contains("tools/test"))
        || name.split('.').skip(1).any(is_marker)
        || is_loose_script
        || folders.split('/').chain(name.split('.').next()).any(is_support)
}

/// Such as `test-utils` or `testHelpers`.
fn is_support(name: &str) -> bool {
    matches!(&*name.replace(['-', '_'], "").to_lowercase(), "testutils" | "testhelpers" | "testsetup")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_has_its_own_conventions() {
        for test in [
            "test/a.ts",
            "src/a.spec.unit.ts",
            "src/__mocks__/a.js",
            "test-client.js",
            "src/test-utils/a.ts",
            "src/test_a.py",
            "a_test.go",
        ] {
            assert!(is_test_path(test), "{test}");
        }
        for shipped in ["src/tools/tests/run.ts", "src/test-plans.ts", "src/latest.ts", "e2e/a.py", "test/a.go"] {
            assert!(!is_test_path(shipped), "{shipped}");
        }
    }
}
