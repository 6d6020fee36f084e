//! What a server's refusals and its OAuth metadata showed.

use serde_json::Value;
use url::Url;

use super::check::Unjudged;
use super::evidence::Evidence;
use crate::protocol::oauth::Challenge;
use crate::transcript::{Exchange, Loss};

pub(super) struct Authorization {
    /// The server's URL. It may hold secrets.
    pub(super) url: Url,
    pub(super) credentials: Credentials,
    pub(super) anonymous: Exchange,
    pub(super) invalid: Exchange,
    pub(super) wrong_audience: Option<Exchange>,
    /// From every 401 of the run.
    pub(super) challenges: Vec<Challenge>,
    pub(super) resource: Lookup,
    pub(super) issuers: Vec<Issuer>,
}

/// What the user's own requests carry.
#[derive(Clone, Copy)]
pub(super) struct Credentials {
    pub(super) has_token: bool,
    /// Any of them may be what a gateway wants, and none goes with a request for metadata.
    pub(super) has_other_headers: bool,
}

pub(super) struct Issuer {
    /// Exactly as the server wrote it.
    pub(super) id: String,
    pub(super) metadata: Lookup,
}

/// The search for one metadata document.
pub(super) enum Lookup {
    Found(Value),
    /// Says what each URL gave instead.
    Missing(String),
    /// It is on this host, which the user has not allowed.
    Withheld(String),
    Lost(Loss),
}

impl Lookup {
    pub(super) fn document(&self) -> Result<&Value, Unjudged> {
        match self {
            Self::Found(document) => Ok(document),
            Self::Missing(_) => Err(Unjudged::Skipped("the OAuth metadata was not found")),
            Self::Withheld(host) => {
                Err(Unjudged::Withheld(format!("the metadata is on another host; needs --allow-auth-host {host}")))
            }
            Self::Lost(loss) => Err(Unjudged::Indeterminate(format!("the OAuth metadata was lost: {loss}"))),
        }
    }
}

impl Authorization {
    pub(super) fn bearer_parameter(&self, name: &str) -> Option<&str> {
        self.challenges.iter().filter(|challenge| challenge.is_bearer()).find_map(|challenge| challenge.get(name))
    }

    /// A bearer token alone does not show it: a server may hand out fixed ones in a scheme of its own.
    pub(super) fn uses_oauth(&self) -> bool {
        self.bearer_parameter("resource_metadata").is_some()
            || matches!(self.resource, Lookup::Found(_))
            || !self.issuers.is_empty()
    }

    /// Whether the probing request is one that the server guards.
    pub(super) fn checks_tokens(&self) -> bool {
        [&self.anonymous, &self.invalid].iter().any(|answer| answer.result().is_none())
    }
}

impl Evidence {
    pub(super) fn authorization(&self) -> Result<&Authorization, Unjudged> {
        self.authorization.as_ref().ok_or(Unjudged::NotApplicable("the server asked for no authorization"))
    }

    pub(super) fn oauth(&self) -> Result<&Authorization, Unjudged> {
        let found = self.authorization()?;
        match &found.resource {
            _ if found.uses_oauth() => Ok(found),
            Lookup::Lost(_) | Lookup::Withheld(_) => found.resource.document().map(|_| found),
            _ => Err(Unjudged::NotApplicable("the server shows no sign of OAuth")),
        }
    }

    /// The authorization servers that were named, or why none are known.
    pub(super) fn issuers(&self) -> Result<&[Issuer], Unjudged> {
        let found = self.oauth()?;
        if found.issuers.is_empty() {
            found.resource.document()?;
            return Err(Unjudged::Skipped("the metadata names no authorization server"));
        }
        Ok(&found.issuers)
    }
}
