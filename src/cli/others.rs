//! The flags that bring in a second token or a second copy of the server.

use anyhow::{Context, bail, ensure};
use url::Url;

use super::target::{bearer, parse_url};
use crate::analyze::Others;
use crate::protocol::address::{host_of, is_loopback};
use crate::transport::Target;

const SECOND_TOKEN_VARIABLE: &str = "MCP_MIGRATE_SECOND_TOKEN";
const WRONG_AUDIENCE_VARIABLE: &str = "MCP_MIGRATE_WRONG_AUDIENCE_TOKEN";

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Settling what one scan cannot")]
pub(super) struct OthersArgs {
    /// A current token from the same issuer for another resource, or MCP_MIGRATE_WRONG_AUDIENCE_TOKEN
    #[arg(long, value_name = "TOKEN")]
    wrong_audience_token: Option<String>,
    /// Another user's token for this server, or MCP_MIGRATE_SECOND_TOKEN
    #[arg(long, value_name = "TOKEN")]
    second_token: Option<String>,
    /// Another copy of this HTTP server. It is sent the same credentials
    #[arg(long, value_name = "URL")]
    replica: Option<String>,
    /// Compare this stdio server with a second process of it
    #[arg(long)]
    second_process: bool,
}

impl OthersArgs {
    /// They belong to one server, and must not be sent to a list of them.
    pub(super) fn refuse_for_many(&self) -> anyhow::Result<()> {
        let is_used = self.has_token_flags() || self.replica.is_some() || self.second_process;
        ensure!(!is_used, "--second-token, --wrong-audience-token, --replica and --second-process take one server");
        Ok(())
    }

    pub(super) fn for_target(&self, target: &Target) -> anyhow::Result<Others> {
        let Target::Http(endpoint) = target else {
            ensure!(self.replica.is_none(), "--replica needs --url; for a stdio server, use --second-process");
            ensure!(!self.has_token_flags(), "--second-token and --wrong-audience-token need --url");
            return Ok(Others { second_process: self.second_process, ..Others::default() });
        };
        ensure!(!self.second_process, "--second-process is for a stdio server; start a copy and pass --replica URL");
        let own = endpoint.headers.get("Authorization");
        let replica = self.replica.as_deref().map(parse_url).transpose().context("--replica")?;
        replica.iter().try_for_each(|replica| check_replica(replica, &endpoint.url))?;
        Ok(Others {
            wrong_audience: token(
                "--wrong-audience-token",
                self.wrong_audience_token.as_deref(),
                WRONG_AUDIENCE_VARIABLE,
                own,
            )?,
            second_user: token("--second-token", self.second_token.as_deref(), SECOND_TOKEN_VARIABLE, own)?,
            replica,
            second_process: false,
        })
    }

    fn has_token_flags(&self) -> bool {
        self.wrong_audience_token.is_some() || self.second_token.is_some()
    }
}

/// The `Authorization` value from a flag or its variable. The variable counts only beside the user's `own` token.
fn token(flag: &str, given: Option<&str>, variable: &str, own: Option<&str>) -> anyhow::Result<Option<String>> {
    let inherited = std::env::var(variable).ok().filter(|token| own.is_some() && !token.trim().is_empty());
    let Some(token) = given.or(inherited.as_deref()) else { return Ok(None) };
    let authorization = bearer(token).context(flag.to_owned())?;
    match own {
        None => bail!("{flag} needs --token too, to compare it with"),
        Some(own) if own == authorization => bail!("{flag} is the same as --token, so it can show nothing"),
        Some(_) => Ok(Some(authorization)),
    }
}

fn check_replica(replica: &Url, server: &Url) -> anyhow::Result<()> {
    ensure!(replica != server, "--replica is the same as --url; give each copy's own address, not the load balancer's");
    let is_downgrade = server.scheme() == "https" && replica.scheme() == "http" && !is_loopback(replica);
    ensure!(
        !is_downgrade,
        "--replica would get this server's credentials without TLS; use https://, or a local tunnel"
    );
    Ok(())
}

/// For `--allow-auth-host`: a host, with its port if that is unusual, or a URL on it.
pub(super) fn parse_host(text: &str) -> Result<String, &'static str> {
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("https://{text}")) };
    let url = url.ok().filter(|url| url.has_host() && !text.contains('*'));
    url.as_ref().map(host_of).ok_or("give one host, such as login.example.com or localhost:8080")
}
