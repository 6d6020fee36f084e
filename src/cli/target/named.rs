//! Servers that a file describes, with the flags laid on top.

use anyhow::{bail, ensure};

use super::{TargetArgs, TransportArg};
use crate::config::servers::{Command, Server};
use crate::config::{Config, FILE_NAME, PackageSettings};
use crate::transport::Target;

impl TargetArgs {
    /// What `--target` names.
    pub(in crate::cli) fn names(&self) -> &[String] {
        &self.target
    }

    /// The one server that `--target` or the other flags name, if they name any.
    pub(in crate::cli) fn chosen(&self, config: &Config) -> anyhow::Result<Option<Target>> {
        match self.names() {
            [] => self.optional_target(),
            [name] => self.over(config.target(name)?).optional_target(),
            _ => bail!("this command takes one --target"),
        }
    }

    /// What `--target` names, as the settings of a package.
    pub(in crate::cli) fn names_one(&self, config: &Config) -> anyhow::Result<PackageSettings> {
        match self.names() {
            [] => Ok(PackageSettings::default()),
            [name] => Ok(PackageSettings { server: config.target(name)?, ..PackageSettings::default() }),
            _ => bail!("this command takes one --target"),
        }
    }

    /// `server` under the flags. If neither has a command, the program is empty.
    pub(in crate::cli) fn with_command_to_find(&self, server: Server) -> anyhow::Result<Target> {
        let mut merged = self.over(server);
        if !merged.has_command() {
            merged.command = vec![String::new()];
        }
        merged.target()
    }

    pub(in crate::cli) fn is_stdio(&self) -> bool {
        self.transport == Some(TransportArg::Stdio)
    }

    /// The one server that is named, for a command that needs one.
    pub(in crate::cli) fn required(&self, config: &Config) -> anyhow::Result<Target> {
        match (self.chosen(config)?, config.target_names().as_slice()) {
            (Some(target), _) => Ok(target),
            (None, []) => self.target(),
            (None, names @ [first, ..]) => {
                bail!("no server was named. {FILE_NAME} has {}; pick one, as in `--target {first}`", names.join(", "))
            }
        }
    }

    /// Refuses flags that would give one server's address or credentials to all of them.
    pub(in crate::cli) fn check_for_many(&self) -> anyhow::Result<()> {
        let is_for_one = self.has_command() || self.url.is_some() || self.transport.is_some() || self.cwd.is_some();
        ensure!(!is_for_one, "a command, --url, --transport and --cwd describe one server; put them in its entry");
        ensure!(
            self.header.is_empty() && self.token.is_none(),
            "--header and --token would go to every server; put them in its entry"
        );
        Ok(())
    }

    /// One of many servers. It gets no credentials but its own.
    pub(in crate::cli) fn one_of_many(&self, server: Server) -> anyhow::Result<Target> {
        let env = if server.command.is_some() { self.env.clone() } else { Vec::new() };
        let ca_cert = self.ca_cert.clone().filter(|_| server.url.is_some());
        Self { env, ca_cert, is_one_of_many: true, ..Self::default() }.over(server).target()
    }

    fn has_command(&self) -> bool {
        self.server_command.is_some() || !self.command.is_empty()
    }

    fn over(&self, server: Server) -> Self {
        let mut merged = self.clone();
        match server.command.filter(|_| !self.has_command()) {
            Some(Command::Line(line)) => merged.server_command = Some(line),
            Some(Command::Words(words)) => merged.command = words,
            None => {}
        }
        merged.url = merged.url.or(server.url);
        merged.cwd = merged.cwd.or(server.cwd.map(Into::into));
        merged.env.splice(..0, server.env.iter().map(|(name, value)| format!("{name}={value}")));
        let kept = server.headers.iter().filter(|(name, _)| !self.sets_header(name));
        merged.header.splice(..0, kept.map(|(name, value)| format!("{name}: {value}")));
        merged
    }

    fn sets_header(&self, name: &str) -> bool {
        let given = self.header.iter().filter_map(|line| line.split(':').next());
        given.chain(self.token.as_ref().map(|_| "Authorization")).any(|own| own.trim().eq_ignore_ascii_case(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_replaces_the_header_of_its_name() {
        let headers = ["authorization", "X-A", "X-B"].map(|name| (name.to_owned(), "file".to_owned())).to_vec();
        let flags = TargetArgs { header: vec!["x-a: flag".into()], token: Some("t".into()), ..TargetArgs::default() };
        assert_eq!(flags.over(Server { headers, ..Server::default() }).header, ["X-B: file", "x-a: flag"]);
    }
}
