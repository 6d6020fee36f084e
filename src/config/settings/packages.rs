//! The `[packages]` tables, which say how `verify` installs, starts and calls each package.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Context;
use serde::Deserialize;

use super::Config;
use crate::config::servers::{Command, Server, Variables};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) struct PackageTable {
    command: Option<Command>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    url: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    calls: Option<PathBuf>,
    install: Option<String>,
    build: Option<String>,
    test: Option<String>,
    reset: Option<String>,
    #[serde(default)]
    old_pins: Vec<String>,
}

#[derive(Default)]
pub(crate) struct PackageSettings {
    pub(crate) server: Server,
    pub(crate) calls: Option<PathBuf>,
    /// Shell commands.
    pub(crate) install: Option<String>,
    pub(crate) build: Option<String>,
    pub(crate) test: Option<String>,
    pub(crate) reset: Option<String>,
    pub(crate) old_pins: Vec<String>,
}

impl Config {
    /// The packages' paths, from the file's folder.
    pub(crate) fn package_names(&self) -> Vec<&str> {
        self.packages.keys().map(String::as_str).collect()
    }

    /// Anyone may have written the file, so call this only when the user has asked for these settings.
    pub(crate) fn package(&self, name: &str) -> anyhow::Result<PackageSettings> {
        let table = self.packages.get(name).with_context(|| format!("no package is called `{name}`"))?;
        let server = Server {
            command: table.command.clone(),
            env: table.env.clone().into_iter().collect(),
            url: table.url.clone(),
            headers: table.headers.clone().into_iter().collect(),
            ..Server::default()
        };
        let server = server.expanded(&Variables::of_process(&self.folder));
        Ok(PackageSettings {
            // The command runs in the package's own folder.
            server: Server { cwd: None, ..server.with_context(|| format!("cannot use package `{name}`"))? },
            calls: table.calls.as_ref().map(|calls| self.folder.join(calls)),
            install: table.install.clone(),
            build: table.build.clone(),
            test: table.test.clone(),
            reset: table.reset.clone(),
            old_pins: table.old_pins.clone(),
        })
    }
}
