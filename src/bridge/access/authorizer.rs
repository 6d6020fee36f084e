//! The bridge as an OAuth resource server: it checks bearer tokens, and tells clients where to get one.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use url::Url;

use super::Caller;
use super::token::{self, Flaw, Keys};
use crate::bridge::link::{http_client, read_body, root_cause};
use crate::bridge::{Log, now};
use crate::protocol::oauth::resource_metadata_urls;
use crate::transport::Endpoint;

/// Made-up tokens must not be able to flood the issuer with requests for its keys.
const BETWEEN_FETCHES: Duration = Duration::from_secs(5);
/// A key that the issuer has withdrawn is trusted for this long at most, while the issuer can be reached.
const KEYS_LIFETIME: Duration = Duration::from_secs(300);
const FETCH_PATIENCE: Duration = Duration::from_secs(10);
const MAX_KEYS_BYTES: usize = 1 << 20;

pub(crate) struct Authorization {
    pub(crate) issuer: String,
    pub(crate) audience: String,
    /// The URL by which clients know the bridge. `None` for the one that it listens on.
    pub(crate) resource: Option<Url>,
    pub(crate) keys: KeySource,
    /// Every token must have these.
    pub(crate) scopes: Vec<String>,
}

pub(crate) enum KeySource {
    Fixed(Keys),
    Url(Url),
}

pub(in crate::bridge) enum Rejection {
    NoToken,
    Invalid(&'static str),
    /// The request needs all of these scopes.
    Scopes(BTreeSet<String>),
}

pub(in crate::bridge) struct Authorizer {
    settings: Authorization,
    resource: Url,
    keys: RefCell<Keys>,
    last_fetch: Cell<Instant>,
    /// Held during a fetch, so that requests with a new key wait for it.
    fetching: tokio::sync::Mutex<()>,
    log: Log,
}

impl Authorizer {
    pub(in crate::bridge) async fn new(settings: Authorization, own_url: Url, log: Log) -> anyhow::Result<Self> {
        let keys = match &settings.keys {
            KeySource::Fixed(keys) => keys.clone(),
            KeySource::Url(url) => fetch(url).await.context("cannot fetch the issuer's keys from --keys")?,
        };
        Ok(Self {
            resource: settings.resource.clone().unwrap_or(own_url),
            settings,
            keys: RefCell::new(keys),
            last_fetch: Cell::new(Instant::now()),
            fetching: tokio::sync::Mutex::default(),
            log,
        })
    }

    /// The caller that an `Authorization` header proves.
    pub(in crate::bridge) async fn identify(&self, header: Option<&str>) -> Result<Caller, Rejection> {
        let (scheme, token) = header.and_then(|header| header.split_once(' ')).ok_or(Rejection::NoToken)?;
        if !scheme.eq_ignore_ascii_case("Bearer") {
            return Err(Rejection::NoToken);
        }
        if self.last_fetch.get().elapsed() > KEYS_LIFETIME {
            self.refresh().await;
        }
        let open = || self.keys.borrow().open(token.trim());
        let mut opened = open();
        if opened == Err(Flaw::NoKeyFits) {
            self.refresh().await;
            opened = open();
        }
        let claims = opened.map_err(|flaw| match flaw {
            Flaw::NoKeyFits => Rejection::Invalid("The token was not signed with a key of the issuer"),
            Flaw::Other(reason) => Rejection::Invalid(reason),
        })?;
        let Authorization { issuer, audience, scopes, .. } = &self.settings;
        let caller = token::caller(&claims, issuer, audience, now()).map_err(Rejection::Invalid)?;
        if !scopes.iter().all(|scope| caller.scopes.contains(scope)) {
            return Err(Rejection::Scopes(BTreeSet::new()));
        }
        Ok(caller)
    }

    async fn refresh(&self) {
        let KeySource::Url(url) = &self.settings.keys else { return };
        let _fetching = self.fetching.lock().await;
        if self.last_fetch.get().elapsed() < BETWEEN_FETCHES {
            return;
        }
        match fetch(url).await {
            Ok(keys) => drop(self.keys.replace(keys)),
            Err(error) => self.log.say(&format!("keeping the issuer's old keys, as new ones did not come: {error:#}")),
        }
        self.last_fetch.set(Instant::now());
    }

    /// The `WWW-Authenticate` header that goes with a rejection.
    pub(in crate::bridge) fn challenge(&self, rejection: &Rejection) -> String {
        let mut scopes: BTreeSet<_> = self.settings.scopes.iter().map(String::as_str).collect();
        let mut fields = Vec::new();
        match rejection {
            Rejection::NoToken => {}
            Rejection::Invalid(reason) => {
                fields.push(format!(r#"error="invalid_token", error_description="{reason}""#))
            }
            Rejection::Scopes(needed) => {
                fields.push(r#"error="insufficient_scope""#.to_owned());
                scopes.extend(needed.iter().map(String::as_str));
            }
        }
        if !scopes.is_empty() {
            fields.push(format!(r#"scope="{}""#, Vec::from_iter(scopes).join(" ")));
        }
        fields
            .extend(resource_metadata_urls(&self.resource).first().map(|url| format!(r#"resource_metadata="{url}""#)));
        format!("Bearer {}", fields.join(", "))
    }

    /// The protected resource metadata, if `path` is a place where clients look for it.
    pub(in crate::bridge) fn metadata_at(&self, path: &str) -> Option<Value> {
        if !path.starts_with("/.well-known/oauth-protected-resource") {
            return None;
        }
        // The audience is compared as text, so clients must ask for it in exactly that spelling.
        let is_audience = Url::parse(&self.settings.audience).is_ok_and(|audience| audience == self.resource);
        let mut metadata = json!({
            "resource": if is_audience { &self.settings.audience } else { self.resource.as_str() },
            "authorization_servers": [self.settings.issuer],
            "bearer_methods_supported": ["header"],
        });
        if !self.settings.scopes.is_empty() {
            metadata["scopes_supported"] = json!(self.settings.scopes);
        }
        Some(metadata)
    }

    pub(in crate::bridge) fn resource(&self) -> &Url {
        &self.resource
    }
}

async fn fetch(url: &Url) -> anyhow::Result<Keys> {
    let client = http_client(&Endpoint::new(url.clone())).map_err(anyhow::Error::msg)?;
    let sent = client.get(url.clone()).timeout(FETCH_PATIENCE).send().await;
    let response = sent.map_err(|error| anyhow::Error::msg(root_cause(&error)))?;
    ensure!(response.status().is_success(), "it answered HTTP {}", response.status().as_u16());
    let body = read_body(response, MAX_KEYS_BYTES).await.map_err(anyhow::Error::msg)?;
    Keys::read(&String::from_utf8_lossy(&body)).map_err(anyhow::Error::msg)
}
