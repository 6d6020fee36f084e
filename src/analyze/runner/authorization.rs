//! Does what a client does with a 401: reads the challenge, and follows it to the metadata.
//!
//! A server chooses these URLs, so they are fetched only from its own origin or from a host that the
//! user has named, and never with the user's headers.

use serde_json::json;
use url::Url;

use super::Runner;
use super::aside::authorized_by;
use crate::analyze::authorization::{Authorization, Credentials, Issuer, Lookup};
use crate::analyze::rules;
use crate::protocol::address::{host_of, web_url};
use crate::protocol::json::elements;
use crate::protocol::oauth::{Challenge, issuer_metadata_urls, resource_metadata_urls};
use crate::protocol::{List, header, method};
use crate::transcript::{Exchange, Loss, Sent, Verb};
use crate::transport::{Endpoint, Target};

const INVALID_TOKEN: &str = "Bearer mcp-migrate-invalid-token";
const MAX_ISSUERS: usize = 3;
const MAX_REDIRECTS: usize = 3;
const METADATA: &str = "the OAuth metadata";

impl Runner<'_> {
    /// Sends nothing to a server that asked for no token and was given none.
    pub(super) async fn examine_authorization(&mut self) {
        let Target::Http(endpoint) = self.target else { return };
        let has_token = endpoint
            .headers
            .get("Authorization")
            .is_some_and(|value| Challenge::parse_all(value).first().is_some_and(Challenge::is_bearer));
        // A token for an address that is not an MCP server leads to nothing worth judging.
        let was_reached = self.seen.speaks_modern() || self.seen.serves_old_clients() || self.seen.halted;
        let is_guarded = (has_token && was_reached) || self.own_refusals().next().is_some();
        let is_broken = self.seen.halted && self.seen.gaps.iter().any(|gap| !matches!(gap.loss, Loss::Unauthorized(_)));
        if !is_guarded || is_broken || !rules::about_authorization().any(|rule| self.options.selection.includes(rule)) {
            return;
        }
        let anonymous = self.try_token("a request without a token", endpoint, None).await;
        let invalid = self.try_token("a request with an invalid token", endpoint, Some(INVALID_TOKEN)).await;
        let mut wrong_audience = None;
        if let Some(token) = &self.options.others.wrong_audience {
            wrong_audience = Some(self.try_token("a request with --wrong-audience-token", endpoint, Some(token)).await);
        }
        let refusals =
            [&anonymous, &invalid].into_iter().filter(|it| it.reply.status == Some(401)).chain(self.own_refusals());
        let challenges = refusals.flat_map(challenges_of).collect();
        let has_other_headers = endpoint.headers.iter().count() > usize::from(has_token);
        let mut found = Authorization {
            url: endpoint.url.clone(),
            credentials: Credentials { has_token, has_other_headers },
            anonymous,
            invalid,
            wrong_audience,
            challenges,
            resource: Lookup::Missing(String::new()),
            issuers: Vec::new(),
        };
        found.resource = self.find_resource_metadata(endpoint, found.bearer_parameter("resource_metadata")).await;
        found.issuers = self.find_issuers(endpoint, &found.resource).await;
        // A guess at a well-known path that leads nowhere is no loss for a server without OAuth.
        for lookup in found.issuers.iter().map(|issuer| &issuer.metadata).chain([&found.resource]) {
            if let Lookup::Lost(loss) = lookup
                && found.uses_oauth()
            {
                self.lose_aside(METADATA, loss.clone());
            }
        }
        self.seen.authorization = Some(found);
    }

    /// The probe with a foreign `Origin` is meant to be refused.
    fn own_refusals(&self) -> impl Iterator<Item = &Exchange> {
        let exchanges = self.seen.transcript.exchanges.iter();
        exchanges.filter(|it| it.reply.status == Some(401) && it.sent.headers.get("Origin").is_none())
    }

    /// A harmless request that a good token would get served: one that was refused, since others may be public.
    fn guarded_request(&self) -> Sent {
        let is_harmless =
            |sent: &&Sent| sent.method() == method::DISCOVER || List::from_method(sent.method()).is_some();
        match self.own_refusals().map(|refusal| &refusal.sent).find(is_harmless) {
            Some(refused) => refused.clone(),
            None if self.seen.speaks_modern() || !self.seen.serves_old_clients() => self.seen.ordinary(),
            None => Sent::initialize(&json!({})),
        }
    }

    async fn try_token(&mut self, label: &'static str, endpoint: &Endpoint, token: Option<&str>) -> Exchange {
        let sent = self.guarded_request();
        let exchange = self.send_aside(label, &authorized_by(endpoint, token), sent).await;
        if let Some(loss) =
            exchange.reply.loss().filter(|loss| !matches!(loss, Loss::Unauthorized(_) | Loss::Redirected(_)))
        {
            self.lose_aside(label, loss);
        }
        Exchange { label: label.to_owned(), ..exchange }
    }

    async fn find_resource_metadata(&mut self, endpoint: &Endpoint, named: Option<&str>) -> Lookup {
        const MARKS: [&str; 2] = ["resource", "authorization_servers"];
        let from_challenge = match named.map(web_url) {
            Some(Some(url)) => Some(self.look_up(endpoint, vec![url], &MARKS).await),
            Some(None) => Some(Lookup::Missing("`resource_metadata` is not an absolute HTTP URL".to_owned())),
            None => None,
        };
        match from_challenge {
            // A local copy of a server often names its public address, and serves the same document itself.
            Some(withheld @ Lookup::Withheld(_)) => {
                match self.look_up(endpoint, resource_metadata_urls(&endpoint.url), &MARKS).await {
                    found @ Lookup::Found(_) => found,
                    _ => withheld,
                }
            }
            Some(lookup) => lookup,
            None => self.look_up(endpoint, resource_metadata_urls(&endpoint.url), &MARKS).await,
        }
    }

    async fn find_issuers(&mut self, endpoint: &Endpoint, resource: &Lookup) -> Vec<Issuer> {
        let named = match resource {
            Lookup::Found(document) => elements(&document["authorization_servers"]),
            Lookup::Missing(_) => {
                // Under 2025-03-26 a server was its own authorization server, and had no metadata as a resource.
                let own = self.find_issuer(endpoint, &endpoint.url.origin().ascii_serialization()).await;
                return own.into_iter().filter(|issuer| matches!(issuer.metadata, Lookup::Found(_))).collect();
            }
            _ => &[],
        };
        let mut issuers = Vec::new();
        for id in named.iter().filter_map(|id| id.as_str()).take(MAX_ISSUERS) {
            issuers.extend(self.find_issuer(endpoint, id).await);
        }
        issuers
    }

    async fn find_issuer(&mut self, endpoint: &Endpoint, id: &str) -> Option<Issuer> {
        let marks = ["issuer", "authorization_endpoint", "token_endpoint"];
        let metadata = self.look_up(endpoint, issuer_metadata_urls(&web_url(id)?), &marks).await;
        Some(Issuer { id: id.to_owned(), metadata })
    }

    /// The first document with any of the fields in `marks`, which tell it from a catch-all page.
    async fn look_up(&mut self, endpoint: &Endpoint, urls: Vec<Url>, marks: &[&str]) -> Lookup {
        let (mut misses, mut withheld) = (Vec::new(), None);
        for url in urls {
            match self.fetch(endpoint, url.clone()).await {
                Lookup::Found(document) if marks.iter().any(|mark| document.get(mark).is_some()) => {
                    return Lookup::Found(document);
                }
                Lookup::Found(_) => misses.push(format!("`{}` gave other JSON", url.path())),
                Lookup::Missing(what) => misses.push(format!("`{}` gave {what}", url.path())),
                Lookup::Withheld(host) => withheld = withheld.or(Some(host)),
                lost @ Lookup::Lost(_) => return lost,
            }
        }
        withheld.map_or_else(|| Lookup::Missing(misses.join(", ")), Lookup::Withheld)
    }

    async fn fetch(&mut self, endpoint: &Endpoint, mut url: Url) -> Lookup {
        for _ in 0..=MAX_REDIRECTS {
            if url.origin() != endpoint.url.origin() && !self.options.auth_hosts.contains(&host_of(&url)) {
                return Lookup::Withheld(host_of(&url));
            }
            let reply = self.get(endpoint, &url).await.reply;
            match (reply.loss(), reply.status, reply.document) {
                (Some(Loss::Redirected(next)), ..) => match web_url(&next) {
                    Some(next) => url = next,
                    None => return Lookup::Missing("a redirect that is not to an HTTP URL".to_owned()),
                },
                (None, Some(200), Some(document)) => return Lookup::Found(document),
                (None, Some(200), None) => return Lookup::Missing("something other than JSON".to_owned()),
                (None | Some(Loss::Unauthorized(_)), status, _) => {
                    return Lookup::Missing(format!("HTTP {}", status.unwrap_or_default()));
                }
                (Some(loss), ..) => return Lookup::Lost(loss),
            }
        }
        Lookup::Missing("a loop of redirects".to_owned())
    }

    async fn get(&mut self, endpoint: &Endpoint, url: &Url) -> Exchange {
        let label = format!("{METADATA} at {}{}", url.origin().ascii_serialization(), url.path());
        let sent = Sent::bodiless(Verb::Get).with_header("Accept", header::JSON);
        let trusting = Endpoint { authorities: endpoint.authorities.clone(), ..Endpoint::new(url.clone()) };
        let exchange = self.send_aside(&label, &trusting, sent.clone()).await;
        // `--ca-cert` replaces the system's authorities, which a public identity provider needs.
        if trusting.authorities.is_some() && matches!(exchange.reply.loss(), Some(Loss::Tls(_))) {
            return self.send_aside(&label, &Endpoint::new(url.clone()), sent).await;
        }
        exchange
    }
}

fn challenges_of(refusal: &Exchange) -> Vec<Challenge> {
    let headers = refusal.reply.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("WWW-Authenticate"));
    headers.flat_map(|(_, value)| Challenge::parse_all(value)).collect()
}
