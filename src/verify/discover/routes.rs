//! Tries the commands and switches on the old server, until each transport that it has is reached.

use std::net::{Ipv4Addr, TcpListener};

use super::hints::Switch;
use super::probe::{greet, probe};
use crate::process::Launch;
use crate::snapshot::Wire;
use crate::transcript::Loss;
use crate::transport::{ClientError, Endpoint, Hosted, Target, Timeouts};
use crate::verify::prepare::{Installed, Prepared};
use crate::verify::start::Start;
use crate::verify::step::Steps;
use crate::verify::units::Member;

/// One way to reach a server: a command, and the endpoint that it serves unless it speaks on stdio.
#[derive(Clone)]
pub(in crate::verify) struct Route {
    pub(in crate::verify) start: Start,
    endpoint: Option<Endpoint>,
    /// What was added to the command to choose this transport.
    switch: Switch,
}

impl Route {
    pub(in crate::verify) fn wire(&self) -> Wire {
        self.endpoint.clone().map_or(Wire::Stdio, |endpoint| Wire::of(&Target::Http(endpoint)))
    }

    /// The command as a person would type it. It may hold secrets.
    pub(in crate::verify) fn command_line(&self) -> String {
        let variables = self.switch.env.iter().map(|(name, value)| format!("{name}={value}"));
        Launch::new(variables.chain(self.start.words.clone())).command_line()
    }

    pub(in crate::verify) fn target(&self, package: &Installed) -> anyhow::Result<Target> {
        let launch = package.launch(&self.start)?;
        Ok(match &self.endpoint {
            None => Target::Stdio(launch),
            Some(endpoint) => Target::Http(Endpoint { launch: Some(launch), ..endpoint.clone() }),
        })
    }
}

pub(in crate::verify) struct Found {
    pub(in crate::verify) routes: Vec<Route>,
    /// The transports that the source shows, and that nothing brought up.
    pub(in crate::verify) unreached: Vec<Wire>,
}

/// The inner error is that of the likeliest command, when no command worked.
pub(in crate::verify) async fn find(
    member: &Member,
    old: &Prepared<'_>,
    timeouts: Timeouts,
    steps: &Steps<'_>,
) -> anyhow::Result<Result<Found, ClientError>> {
    let mut search = Search { member, old, timeouts, steps, routes: Vec::new(), first_failure: None };
    let _turn = steps.turn(true).await;
    let shown = member.hints.wires();
    for start in &member.starts {
        match &member.settings.target {
            Target::Http(endpoint) => search.take_url(start, endpoint).await?,
            Target::Stdio(_) if member.settings.is_stdio => search.add(start, None, &Switch::default()),
            Target::Stdio(_) => search.explore(start, &shown).await?,
        }
        if !search.routes.is_empty() {
            let unreached = shown.into_iter().filter(|wire| !search.has(*wire)).collect();
            return Ok(Ok(Found { routes: search.routes, unreached }));
        }
    }
    Ok(Err(search.first_failure.ok_or_else(|| anyhow::anyhow!("there is no command to start the server with"))?))
}

struct Search<'a> {
    member: &'a Member,
    old: &'a Prepared<'a>,
    timeouts: Timeouts,
    steps: &'a Steps<'a>,
    routes: Vec<Route>,
    first_failure: Option<ClientError>,
}

impl Search<'_> {
    fn has(&self, wire: Wire) -> bool {
        self.routes.iter().any(|route| route.wire() == wire)
    }

    fn note(&mut self, failure: ClientError) {
        self.first_failure.get_or_insert(failure);
    }

    fn add(&mut self, start: &Start, endpoint: Option<Endpoint>, switch: &Switch) {
        let route = Route { start: start.clone(), endpoint, switch: switch.clone() };
        if !self.has(route.wire()) {
            self.routes.push(route);
        }
    }

    /// The user named the endpoint. All that is left to learn is whether it is one of HTTP+SSE.
    async fn take_url(&mut self, start: &Start, endpoint: &Endpoint) -> anyhow::Result<()> {
        let route = Route { start: start.clone(), endpoint: Some(endpoint.clone()), switch: Switch::default() };
        self.old.reset(self.member, self.steps).await?;
        let hosted = match Hosted::start(&route.target(self.old.package(self.member)?)?, self.timeouts.first).await {
            Ok(hosted) => hosted,
            Err(error) => {
                self.note(error);
                return Ok(());
            }
        };
        let as_sse = Endpoint { is_sse: true, ..endpoint.clone() };
        let is_sse = greet(endpoint, self.timeouts).await.is_err() && greet(&as_sse, self.timeouts).await.is_ok();
        hosted.stop().await;
        self.add(start, Some(Endpoint { is_sse, ..as_sse }), &Switch::default());
        Ok(())
    }

    /// A command that the user gave is run only as they gave it.
    async fn explore(&mut self, start: &Start, shown: &[Wire]) -> anyhow::Result<()> {
        self.attempt(start, &Switch::default()).await?;
        if self.member.settings.has_command() {
            return Ok(());
        }
        for wire in shown {
            let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
            for switch in self.member.hints.switches(*wire, port) {
                if !self.has(*wire) {
                    self.attempt(start, &switch).await?;
                }
            }
        }
        Ok(())
    }

    async fn attempt(&mut self, start: &Start, switch: &Switch) -> anyhow::Result<()> {
        let start = start.with(&switch.words, &switch.env);
        let launch = match self.old.package(self.member)?.launch(&start) {
            Ok(launch) => launch,
            Err(error) if self.member.starts.len() == 1 => return Err(error),
            Err(error) => {
                self.note(Loss::NotStarted(error.to_string()).into());
                return Ok(());
            }
        };
        let shown = Route { start: start.clone(), endpoint: None, switch: switch.clone() }.command_line();
        self.steps.announce(&format!("Find the old server's transport: {shown}"));
        self.old.reset(self.member, self.steps).await?;
        match probe(&launch, &self.member.hints.paths(), self.timeouts).await {
            Ok(endpoints) if endpoints.is_empty() => self.add(&start, None, switch),
            Ok(endpoints) => endpoints.into_iter().for_each(|endpoint| self.add(&start, Some(endpoint), switch)),
            Err(error) => self.note(error),
        }
        Ok(())
    }
}
