//! The flags that say who may use a bridge, and for what.

use std::path::Path;

use anyhow::{Context, ensure};
use url::Url;

use crate::bridge::{Authorization, KeySource, Keys, Policy, Rule};
use crate::cli::target::{parse_url, read_text};
use crate::protocol::address::is_loopback;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Access")]
pub(super) struct AccessArgs {
    /// Ask for bearer tokens whose `iss` is exactly this
    #[arg(long, value_name = "URL", requires_all = ["listen", "audience", "keys"])]
    issuer: Option<String>,
    /// What a token's `aud` must hold, exactly: usually the bridge's own URL
    #[arg(long, requires = "issuer")]
    audience: Option<String>,
    /// The issuer's public keys: a JWKS or PEM file, or a JWKS URL
    #[arg(long, visible_alias = "jwks", value_name = "FILE|URL", requires = "issuer")]
    keys: Option<String>,
    /// The URL by which clients reach the bridge [default: the audience, if that is a URL]
    #[arg(long, value_name = "URL", value_parser = parse_url, requires = "issuer")]
    public_url: Option<Url>,
    /// A scope that every token must have (repeatable)
    #[arg(long, requires = "issuer")]
    scope: Vec<String>,
    /// Allow only what such rules match, as in 'tools/call delete_* admin' (repeatable)
    #[arg(long, value_name = "METHOD [NAME [SCOPE]...]")]
    allow: Vec<Rule>,
    /// Refuse what this matches, whatever else allows it (repeatable)
    #[arg(long, value_name = "METHOD [NAME]")]
    deny: Vec<Rule>,
}

impl AccessArgs {
    pub(super) fn open(self) -> anyhow::Result<(Policy, Option<Authorization>)> {
        let has_scopes = |rules: &[Rule]| rules.iter().any(|rule| !rule.scopes.is_empty());
        ensure!(!has_scopes(&self.deny), "--deny takes a method and one name; repeat it for more names");
        ensure!(self.issuer.is_some() || !has_scopes(&self.allow), "a scope in --allow needs tokens; add --issuer");
        let mut scopes = self.allow.iter().flat_map(|rule| &rule.scopes).chain(&self.scope);
        let is_scope = |scope: &String| scope.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte));
        ensure!(scopes.all(is_scope), "a scope is one word of ASCII, without quotes or backslashes");
        let policy = Policy { allow: self.allow, deny: self.deny };
        let (Some(issuer), Some(audience), Some(keys)) = (self.issuer, self.audience, self.keys) else {
            return Ok((policy, None));
        };
        ensure!(
            parse_url(&issuer).is_ok() && !issuer.contains(' '),
            "--issuer takes a URL, as tokens have it in `iss`"
        );
        let resource = self.public_url.or_else(|| parse_url(&audience).ok());
        Ok((policy, Some(Authorization { issuer, audience, resource, keys: key_source(&keys)?, scopes: self.scope })))
    }
}

fn key_source(place: &str) -> anyhow::Result<KeySource> {
    if let Ok(url) = parse_url(place) {
        ensure!(url.scheme() == "https" || is_loopback(&url), "--keys needs https, or anyone could swap the keys");
        return Ok(KeySource::Url(url));
    }
    let keys = read_text(Path::new(place)).and_then(|text| Keys::read(&text).map_err(anyhow::Error::msg));
    Ok(KeySource::Fixed(keys.with_context(|| format!("cannot use the keys in {place}"))?))
}
