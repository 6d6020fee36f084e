//! The flags that name a server, shared by every command that talks to one.

mod named;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use url::Url;

use super::output::say;
use crate::finding::shell_words;
use crate::process::Launch;
use crate::protocol::{Call, calls, header};
use crate::transcript::Headers;
use crate::transport::{Endpoint, Target, Timeouts};

const TOKEN_VARIABLE: &str = "MCP_MIGRATE_TOKEN";
/// Flags that a server is unlikely to have, and that are easily typed at the end of the line.
const OWN_FLAGS: [&str; 6] =
    ["--format", "--emit", "--fail-on", "--calls", "--allow-resource-read", "--allow-mutating-probes"];
pub(super) const MAX_FILE_BYTES: u64 = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum TransportArg {
    Stdio,
    #[value(alias = "streamable-http")]
    Http,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Server")]
pub(super) struct TargetArgs {
    /// A target of mcp-migrate.toml, or an entry of --servers (repeatable for analyze)
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    /// How to talk to the server; the other flags imply it
    #[arg(long, value_enum)]
    transport: Option<TransportArg>,
    /// The Streamable HTTP endpoint. With a command too, that command is started to serve it
    #[arg(long, visible_alias = "http")]
    url: Option<String>,
    /// The command that starts the server, as one string. No shell runs it
    #[arg(long, visible_alias = "stdio", value_name = "COMMAND", conflicts_with = "command")]
    server_command: Option<String>,
    /// The folder to start the server in
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Set a variable for the server, on top of the inherited ones (repeatable)
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Send this header with every request (repeatable)
    #[arg(long, short = 'H', value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// Send this bearer token. MCP_MIGRATE_TOKEN keeps it out of the process list
    #[arg(long)]
    token: Option<String>,
    /// Trust the certificates in this PEM file instead of the system's
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    /// The limit on each wait, such as 500ms or 3s [default: 10s, and 60s for the first answer]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// The command that starts the server, word by word
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
    /// Set for a server of a list, which must not inherit a token that is meant for another.
    #[arg(skip)]
    is_one_of_many: bool,
}

impl TargetArgs {
    /// The server that the flags name, for a command that needs one.
    fn target(&self) -> anyhow::Result<Target> {
        self.optional_target()?.context(
            "no server was named. Pass its URL, as in `--url http://localhost:3000/mcp`, \
             or its command, as in `-- node server.js`",
        )
    }

    fn optional_target(&self) -> anyhow::Result<Option<Target>> {
        let launch = self.launch()?;
        match (self.transport, &self.url) {
            (Some(TransportArg::Stdio), Some(_)) => bail!("--transport stdio takes a command, not --url"),
            (Some(TransportArg::Http), None) => bail!("--transport http needs --url"),
            (Some(TransportArg::Stdio), None) if launch.is_none() => {
                bail!("--transport stdio needs --server-command, or a command after `--`")
            }
            (_, Some(url)) => {
                let needless = launch.is_none() && (self.cwd.is_some() || !self.env.is_empty());
                ensure!(!needless, "--cwd and --env apply to a command; add the one that serves --url after `--`");
                Ok(Some(Target::Http(self.endpoint(url, launch)?)))
            }
            (_, None) => {
                let http_only = !self.header.is_empty() || self.token.is_some() || self.ca_cert.is_some();
                ensure!(
                    !http_only,
                    "--header, --token and --ca-cert need --url; give a stdio server its secrets with --env"
                );
                Ok(launch.map(Target::Stdio))
            }
        }
    }

    pub(super) fn timeouts(&self) -> Timeouts {
        self.timeout.map_or_else(Timeouts::default, Timeouts::uniform)
    }

    fn launch(&self) -> anyhow::Result<Option<Launch>> {
        let mut launch = match &self.server_command {
            Some(line) => split_command(line)?,
            None if self.command.is_empty() => return Ok(None),
            None => Launch::new(&self.command),
        };
        if let Some(flag) = self.command.iter().find(|word| OWN_FLAGS.contains(&word.as_str())) {
            say(&format!("note: {flag} comes after `--`, so it goes to the server; put mcp-migrate's flags first"));
        }
        launch.cwd.clone_from(&self.cwd);
        for setting in &self.env {
            launch.env.push(parse_variable(setting)?);
        }
        Ok(Some(launch))
    }

    fn endpoint(&self, url: &str, launch: Option<Launch>) -> anyhow::Result<Endpoint> {
        let mut headers = Headers(self.header.iter().map(|line| parse_header(line)).collect::<Result<_, _>>()?);
        let has_own = headers.get("Authorization").is_some();
        ensure!(!(has_own && self.token.is_some()), "pass --token or an Authorization header, not both");
        let inherited = std::env::var(TOKEN_VARIABLE)
            .ok()
            .filter(|token| !has_own && !self.is_one_of_many && !token.trim().is_empty());
        if let Some(token) = self.token.as_ref().or(inherited.as_ref()) {
            headers.set("Authorization", &bearer(token)?);
        }
        let authorities = self.ca_cert.as_deref().map(read_certificates).transpose()?;
        Ok(Endpoint { url: parse_url(url)?, headers, authorities, launch, is_sse: false })
    }
}

/// Errors here and below never quote the value, which may be a secret.
pub(super) fn parse_url(text: &str) -> anyhow::Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    url.context("the URL is not valid. It should look like http://localhost:3000/mcp, with http:// or https://")
}

/// The `Authorization` value for a token, which may already start with `Bearer`.
pub(super) fn bearer(token: &str) -> anyhow::Result<String> {
    let token = token.trim();
    let token = token.strip_prefix("Bearer ").unwrap_or(token);
    let usable = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    ensure!(usable, "the token is empty, or holds spaces or characters that a header cannot carry");
    Ok(format!("Bearer {token}"))
}

pub(super) fn parse_header(line: &str) -> anyhow::Result<(String, String)> {
    let parts = line.split_once(':').filter(|(name, _)| header::is_token(name.trim()));
    let (name, value) = parts.context("--header takes the form \"Name: value\"")?;
    let (name, value) = (name.trim(), value.trim());
    ensure!(
        !value.contains(|c: char| c.is_control() && c != '\t'),
        "the value of header {name} holds a control character"
    );
    Ok((name.to_owned(), value.to_owned()))
}

fn parse_variable(setting: &str) -> anyhow::Result<(String, String)> {
    match setting.split_once('=') {
        Some(("", _)) => bail!("--env takes NAME=VALUE, or NAME to pass on a variable that is set"),
        Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
        None => match std::env::var(setting) {
            Ok(value) => Ok((setting.to_owned(), value)),
            Err(_) => bail!("--env {setting}: no such variable is set. Export it, or write --env {setting}=VALUE"),
        },
    }
}

/// Splits a command as a shell would, taking leading `NAME=VALUE` words as its environment.
pub(super) fn split_command(line: &str) -> anyhow::Result<Launch> {
    let words = shell_words(line).context("the server command has an unclosed quote")?;
    if let Some(operator) = words.iter().find(|word| ["&&", "||", "|", ";", ">", "<", "2>&1"].contains(&word.as_str()))
    {
        bail!("the server command runs without a shell, so `{operator}` means nothing. Use --cwd, or `-- sh -c '…'`");
    }
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let settings = words.iter().map_while(|word| word.split_once('=').filter(|(name, _)| is_name(name)));
    let env: Vec<_> = settings.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    let launch = Launch::new(words.iter().skip(env.len()));
    ensure!(!launch.program.is_empty(), "the server command is empty");
    Ok(Launch { env, ..launch })
}

pub(super) fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    match humantime::parse_duration(text) {
        Ok(duration) if duration.is_zero() => Err("it must be longer than zero"),
        Ok(duration) if duration > Duration::from_secs(24 * 3600) => Err("it must be a day at most"),
        Ok(duration) => Ok(duration),
        Err(_) => Err("a duration takes a unit, as in 500ms or 3s"),
    }
}

/// Reads the file given with `--calls`.
pub(super) fn read_calls(path: &Path) -> anyhow::Result<Vec<Call>> {
    let calls = read_text(path).and_then(|text| Ok(calls::parse(&text)?));
    calls.with_context(|| format!("cannot use the calls file {}", path.display()))
}

fn read_certificates(path: &Path) -> anyhow::Result<Vec<u8>> {
    let pem = read_small(path).with_context(|| format!("cannot read {}", path.display()))?;
    let usable = reqwest::Certificate::from_pem_bundle(&pem).is_ok_and(|certificates| !certificates.is_empty());
    ensure!(usable, "{} holds no certificate in PEM form", path.display());
    Ok(pem)
}

pub(super) fn read_text(path: &Path) -> anyhow::Result<String> {
    let text = String::from_utf8(read_small(path)?).ok().filter(|text| !text.contains('\0'));
    Ok(text.context("it is not UTF-8 text; save it as UTF-8")?.trim_start_matches('\u{feff}').to_owned())
}

fn read_small(path: &Path) -> anyhow::Result<Vec<u8>> {
    use std::io::Read;

    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "it is larger than {} MB", MAX_FILE_BYTES >> 20);
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_string_keeps_quotes_and_takes_leading_variables() {
        let launch = split_command("A=1 node 'my server.js' B=2").unwrap();
        assert_eq!(launch.words().collect::<Vec<_>>(), ["node", "my server.js", "B=2"]);
        assert_eq!(launch.env, [("A".to_owned(), "1".to_owned())]);
        assert!(split_command("cd x && node s.js").unwrap_err().to_string().contains("without a shell"));
    }

    #[test]
    fn errors_do_not_quote_what_may_be_a_secret() {
        let errors = [parse_url("host/?key=s3cret").err(), bearer("s3cret\n2").err(), parse_header("s3cret").err()];
        assert!(errors.into_iter().all(|error| !error.unwrap().to_string().contains("s3cret")));
    }
}
