//! Installs the real SDKs once, into a cache that concurrent test processes share.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::run::{command, run};
use super::toolchain;

/// The TypeScript SDK before 2026-07-28.
pub(crate) const NODE_LEGACY: &[&str] = &["@modelcontextprotocol/sdk@1.32.3", "zod@4.6.7"];
/// The TypeScript SDK that speaks 2026-07-28.
pub(crate) const NODE_MODERN: &[&str] = &[
    "@modelcontextprotocol/client@2.6.0",
    "@modelcontextprotocol/node@2.1.2",
    "@modelcontextprotocol/server@2.6.0",
    "zod@4.6.7",
];
/// The Python SDK before 2026-07-28.
pub(crate) const PYTHON_LEGACY: &[&str] = &["mcp==1.30.0"];
/// The Python SDK that speaks 2026-07-28.
pub(crate) const PYTHON_MODERN: &[&str] = &["mcp==2.4.1"];
/// The official Go SDK before 2026-07-28.
pub(crate) const GO_SDK_LEGACY: &str = "github.com/modelcontextprotocol/go-sdk v1.6.1";
/// The official Go SDK that speaks 2026-07-28.
pub(crate) const GO_SDK_MODERN: &str = "github.com/modelcontextprotocol/go-sdk v1.9.1";
/// `mcp-go` that speaks 2026-07-28.
pub(crate) const MCP_GO_MODERN: &str = "github.com/mark3labs/mcp-go v1.10.0";

/// A `node_modules` folder that holds these `name@range` packages.
pub(crate) fn node_modules(packages: &[&str]) -> PathBuf {
    let folder = cached("npm", &packages.join("\n"), |folder| {
        let dependencies: Map<_, _> = packages
            .iter()
            .map(|package| split_npm(package))
            .map(|(name, range)| (name.to_owned(), Value::from(range)))
            .collect();
        let manifest = json!({ "private": true, "dependencies": dependencies });
        fs::write(folder.join("package.json"), manifest.to_string()).expect("write package.json");
        let args = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"];
        run(command("npm", &args).current_dir(folder)).exits(0);
    });
    folder.join("node_modules")
}

/// `name@range`, narrowed to the pinned version when the range admits it.
pub(super) fn pinned_npm(name: &str, range: &str) -> String {
    let admits = |version: &str| match (range.parse::<nodejs_semver::Range>(), version.parse()) {
        (Ok(range), Ok(version)) => range.satisfies(&version),
        _ => false,
    };
    let mut pins = NODE_LEGACY.iter().chain(NODE_MODERN).map(|pin| split_npm(pin));
    let pin = pins.find(|&(pinned, version)| pinned == name && admits(version));
    format!("{name}@{}", pin.map_or(range, |(_, version)| version))
}

fn split_npm(package: &str) -> (&str, &str) {
    // A scoped name starts with `@` too.
    let at = package[1..].find('@').expect("a package is written name@range") + 1;
    (&package[..at], &package[at + 1..])
}

/// The interpreter of a virtual environment that holds these requirements.
pub(crate) fn python(requirements: &[&str]) -> PathBuf {
    let folder = cached("python", &requirements.join("\n"), |folder| {
        let (mut create, mut install) = if toolchain::find("uv").is_some() {
            let install = ["pip", "install", "--compile-bytecode", "--python", "venv/bin/python"];
            (command("uv", &["venv", "--no-project", "--python", "python3", "venv"]), command("uv", &install))
        } else {
            let pip = command(folder.join("venv/bin/python"), &["-m", "pip", "install"]);
            (command("python3", &["-m", "venv", "venv"]), pip)
        };
        run(create.current_dir(folder)).exits(0);
        run(install.args(requirements).current_dir(folder)).exits(0);
    });
    folder.join("venv/bin/python")
}

/// A program built from the `main` package in `source` (which has no `go.mod`) against one SDK.
pub(crate) fn go_program(source: &Path, sdk: &str) -> PathBuf {
    let mut files = super::project::read_tree(source);
    let manifest = format!("module example.com/program\n\ngo 1.25.5\n\nrequire {sdk}\n");
    files.insert("go.mod".to_owned(), manifest.into_bytes());
    go_build(&files, ".")
}

/// Tidies, vets and builds one package of a copy of the module, and returns the program.
pub(super) fn go_build(module: &super::project::Tree, package: &str) -> PathBuf {
    let folder = cached("go", &format!("{package}\n{module:?}"), |folder| {
        let source = folder.join("source");
        super::project::write_tree(&source, module);
        let build = ["build", "-ldflags=-s -w", "-o", "../program", package];
        for args in [&["mod", "tidy"][..], &build, &["vet", "./..."]] {
            run(command("go", args).current_dir(&source)).exits(0);
        }
    });
    folder.join("program")
}

/// The cache folder for `key`, filled by `install` unless an earlier run finished doing so.
pub(crate) fn cached(kind: &str, key: &str, install: impl FnOnce(&Path)) -> PathBuf {
    let root = std::env::var_os("MCP_MIGRATE_TEST_CACHE")
        .map_or_else(|| PathBuf::from(env!("CARGO_TARGET_TMPDIR")), PathBuf::from);
    let digest = format!("{:x}", Sha256::digest(key));
    let folder = std::path::absolute(root.join(format!("{kind}-{}", &digest[..16]))).expect("locate the cache");
    fs::create_dir_all(&root).expect("create the cache");

    let lock = File::create(folder.with_extension("lock")).expect("create a cache lock");
    lock.lock().expect("lock a cache entry");
    let done = folder.join(".installed");
    if !done.exists() {
        // Whatever is there was left by an interrupted install.
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).expect("create a cache entry");
        install(&folder);
        fs::write(done, "").expect("finish a cache entry");
    }
    folder
}
