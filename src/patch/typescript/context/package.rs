//! What the manifests tell the rewrites about a package, and what the rewrites tell them back.

use std::collections::BTreeSet;

use crate::lang::typescript::{Alias, File, Layout};
use crate::workspace::paths;

/// What the manifest says about one package of the unit.
pub(crate) struct Package {
    pub(crate) dir: String,
    /// Its sources, without those of nested packages.
    pub(crate) files: Vec<String>,
    /// The name under which other members import it.
    pub(crate) name: Option<String>,
    /// Whether it has `"type": "module"`.
    pub(crate) is_module: bool,
    /// Whether its compiler demands extensions in ES imports, and leaves `import()` in CommonJS output.
    pub(crate) compiles_for_node: bool,
    pub(crate) zod: Zod,
    /// The old SDK's name, and its aliases.
    pub(crate) sdk_names: Vec<String>,
    /// The oldest release of the SDK that it may be running on.
    pub(crate) oldest_sdk: Option<semver::Version>,
    /// Every dependency that it, or its workspace's root, declares.
    pub(crate) declared: BTreeSet<String>,
    /// What it could be importing only because the old SDK installs it.
    pub(crate) inherited: Vec<&'static str>,
    /// The dependencies that instrument a server of the new SDK as they did an old one.
    pub(crate) server_wrappers: Vec<String>,
    /// The framework that builds its server and moves with it: its name, and its name afterwards.
    pub(crate) host: Option<(&'static str, &'static str)>,
    pub(crate) aliases: Vec<Alias>,
    pub(crate) layout: Layout,
    /// Whether its linter refuses an `async` function that has no `await`.
    pub(crate) requires_await: bool,
    /// Whether only `devDependencies` has the SDK.
    pub(crate) is_sdk_for_development: bool,
    /// The folders of scripts and examples that it neither publishes nor starts.
    pub(crate) unshipped: Vec<String>,
}

impl Package {
    /// Whether only the package's developers run this file.
    pub(crate) fn is_unshipped(&self, file: &File) -> bool {
        file.is_test() || self.unshipped.iter().any(|folder| paths::is_within(file.path(), folder))
    }

    /// Whether it is known to allow a release of the old SDK before this one.
    pub(crate) fn is_before(&self, major: u64, minor: u64) -> bool {
        self.oldest_sdk.as_ref().is_some_and(|item| (item.major, item.minor) < (major, minor))
    }
}

/// The major version that `import … from "zod"` gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zod {
    V3,
    V4,
}

/// What became of one package's source.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    /// The packages that the new code imports, with the undeclared ones that came through the old SDK.
    pub(crate) needs: BTreeSet<String>,
    /// Those that only its tests import.
    pub(crate) test_needs: BTreeSet<String>,
    /// The modules of the new SDK that its shipped code loads.
    pub(crate) sdk_modules: BTreeSet<String>,
    /// The paths of new files.
    pub(crate) created: Vec<String>,
    /// Whether new code needs what zod 3 has only in its last releases, such as `zod/v4`.
    pub(crate) needs_late_zod_3: bool,
    /// Whether new code uses a part of the SDK that a minor release may change.
    pub(crate) uses_experimental_api: bool,
}

impl Outcome {
    pub(crate) fn need(&mut self, package: &str, by_test: bool) {
        if !by_test {
            self.test_needs.remove(package);
            self.needs.insert(package.to_owned());
        } else if !self.needs.contains(package) {
            self.test_needs.insert(package.to_owned());
        }
    }
}
