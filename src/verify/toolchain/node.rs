//! npm, pnpm, Yarn and Bun, with their workspaces.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Context, Toolchain, nearest, read, require};
use crate::manifest::npm::Manager;
use crate::patch::Ecosystem;
use crate::process::Launch;
use crate::protocol::json::members;
use crate::verify::side::{Side, text};
use crate::verify::start::inner_program;

pub(super) struct Node {
    package: PathBuf,
    /// The workspace's root, or else the package.
    root: PathBuf,
    manager: Manager,
    /// Whether the file to start is part of the project, with no tools declared that could rebuild it.
    is_prebuilt: bool,
}

pub(in crate::verify) fn package_json(folder: &Path) -> Value {
    serde_json::from_str(&read(&folder.join("package.json"))).unwrap_or_default()
}

fn is_workspace(folder: &Path) -> bool {
    folder.join("pnpm-workspace.yaml").is_file() || !package_json(folder)["workspaces"].is_null()
}

fn has_script(folder: &Path, name: &str) -> bool {
    package_json(folder)["scripts"][name].is_string()
}

fn locked(folder: &Path) -> Option<(&'static str, Manager)> {
    Manager::LOCK_FILES.into_iter().find(|(name, _)| folder.join(name).is_file())
}

/// Whether `package` is installed from `folder`. One with a lock file of its own is installed alone, even below a workspace.
pub(super) fn installs(folder: &Path, package: &Path) -> bool {
    is_workspace(folder) || (folder == package && locked(folder).is_some())
}

impl Node {
    pub(super) fn at(package: PathBuf, context: &Context, side: &Side) -> Self {
        let root = nearest(&package, side, |folder| installs(folder, &package)).unwrap_or_else(|| package.clone());
        let manager = package_json(&root)["packageManager"]
            .as_str()
            .and_then(Manager::named)
            .or(locked(&root).map(|(_, manager)| manager))
            .or(root.join("pnpm-workspace.yaml").is_file().then_some(Manager::Pnpm))
            .filter(|manager| *manager != Manager::Deno)
            .unwrap_or(Manager::Npm);
        let is_prebuilt = context.start.script().is_some_and(|script| side.place(&script).is_file())
            && [&package, &root].iter().all(|folder| package_json(folder)["devDependencies"].is_null())
            && !package.join("tsconfig.json").exists()
            && !is_workspace(&root);
        Self { package, root, manager, is_prebuilt }
    }

    fn is_modern_yarn(&self) -> bool {
        self.root.join(".yarnrc.yml").exists() || read(&self.root.join("yarn.lock")).contains("\n__metadata:")
    }

    fn build_members(&self) -> &'static [&'static str] {
        match self.manager {
            Manager::Pnpm => &["pnpm", "--recursive", "--if-present", "run", "build"],
            Manager::Yarn if self.is_modern_yarn() => {
                &["yarn", "workspaces", "foreach", "--all", "--topological", "run", "build"]
            }
            _ => &["npm", "run", "build", "--workspaces", "--if-present"],
        }
    }

    /// The file behind a command that the package itself declares. No install puts that on `PATH`.
    fn own_command(&self, name: &str) -> Option<PathBuf> {
        let manifest = package_json(&self.package);
        let package_name = manifest["name"].as_str().unwrap_or_default();
        let is_package = name == package_name || package_name.rsplit('/').next() == Some(name);
        let sole = manifest["bin"].as_str().or(members(&manifest["bin"]).next().and_then(|(_, file)| file.as_str()));
        Some(self.package.join(manifest["bin"][name].as_str().or(sole.filter(|_| is_package))?))
    }
}

impl Toolchain for Node {
    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Npm
    }

    fn root(&self) -> &Path {
        &self.root
    }

    fn manager(&self) -> &'static str {
        self.manager.command()
    }

    fn lock_files(&self) -> Vec<PathBuf> {
        let own = Manager::LOCK_FILES.into_iter().filter(|(_, manager)| *manager == self.manager);
        own.map(|(name, _)| self.root.join(name)).filter(|file| file.is_file()).collect()
    }

    fn relock(&self, side: &Side) -> Vec<Launch> {
        let words: &[&str] = match self.manager {
            _ if self.lock_files().is_empty() => return Vec::new(),
            Manager::Pnpm => &["pnpm", "install", "--lockfile-only", "--no-frozen-lockfile"],
            Manager::Yarn if self.is_modern_yarn() => &["yarn", "install", "--mode=update-lockfile"],
            Manager::Yarn => &["yarn", "install", "--non-interactive", "--ignore-scripts"],
            Manager::Bun => &["bun", "install", "--lockfile-only"],
            Manager::Npm | Manager::Deno => {
                &["npm", "install", "--package-lock-only", "--ignore-scripts", "--no-audit", "--no-fund"]
            }
        };
        vec![side.command(&self.root, words.iter().copied())]
    }

    fn isolate(&self, side: &mut Side) -> anyhow::Result<()> {
        side.programs.extend([&self.package, &self.root].map(|folder| folder.join("node_modules").join(".bin")));
        // The copy has no repository for git hooks, its lock file must follow the patch, and
        // Plug'n'Play would hide its dependencies from a plain `node`.
        side.set("HUSKY", "0");
        side.set("COREPACK_ENABLE_AUTO_PIN", "0");
        side.set("YARN_ENABLE_IMMUTABLE_INSTALLS", "false");
        side.set("YARN_NODE_LINKER", "node-modules");
        side.set("npm_config_update_notifier", "false");
        Ok(())
    }

    fn install(&self, side: &Side) -> anyhow::Result<Vec<Launch>> {
        require(side, self.manager.command())?;
        let commands: &[&[&str]] = match self.manager {
            Manager::Pnpm => &[&["pnpm", "install", "--no-frozen-lockfile", "--prod=false"]],
            Manager::Yarn if self.is_modern_yarn() => &[&["yarn", "install"]],
            Manager::Yarn => &[&["yarn", "install", "--non-interactive", "--production=false"]],
            Manager::Bun => &[&["bun", "install"]],
            // In one command the package's `prepare` would run too, and a type error would pass for a failed install.
            Manager::Npm | Manager::Deno => &[
                &["npm", "install", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund"],
                &["npm", "rebuild"],
            ],
        };
        Ok(commands.iter().map(|words| side.command(&self.root, words.iter().copied())).collect())
    }

    fn build(&self, side: &Side) -> Vec<Launch> {
        let run = |folder: &Path, script| side.command(folder, [self.manager.command(), "run", script]);
        let tsconfig = read(&self.package.join("tsconfig.json"));
        let command = match ["build", "compile", "prepare"].into_iter().find(|script| has_script(&self.package, script))
        {
            _ if self.is_prebuilt => return Vec::new(),
            _ if has_script(&self.root, "build") => run(&self.root, "build"),
            _ if is_workspace(&self.root) => side.command(&self.root, self.build_members().iter().copied()),
            Some(script) => run(&self.package, script),
            None if tsconfig.is_empty() || !side.find("tsc").is_some_and(|tsc| tsc.starts_with(&side.folder)) => {
                return Vec::new();
            }
            None if tsconfig.contains("\"outDir\"") => side.command(&self.package, ["tsc"]),
            None => side.command(&self.package, ["tsc", "--noEmit"]),
        };
        vec![command]
    }

    fn adapt(&self, launch: &mut Launch, _: &Side) -> anyhow::Result<()> {
        let inner = inner_program(launch).filter(|_| launch.program == "npx");
        let name = inner.map_or(&launch.program, |index| &launch.args[index]);
        if let Some(file) = self.own_command(name) {
            launch.args.splice(..inner.map_or(0, |index| index + 1), [text(&file)]);
            launch.program = "node".to_owned();
        }
        Ok(())
    }
}
