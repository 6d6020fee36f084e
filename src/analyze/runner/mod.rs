//! The only part of `analyze` that talks to the server. It enforces the read-only policy, keeps one
//! stdio process at a time, and turns every loss into a gap in the evidence.

mod aside;
mod authorization;
mod calls;
mod legacy;
mod listen;
mod others;
mod plan;
mod probes;

use std::time::{Duration, Instant, SystemTime};

use super::evidence::{Evidence, Gap, Site};
use super::probe::step;
use super::{MAX_CALLS, Options};
use crate::protocol::method;
use crate::transcript::{Exchange, Headers, Loss, Reply, Sent, Transcript};
use crate::transport::{Connection, Hosted, Target, Timeouts, Until};

/// One loss may be the server's dislike of one probe. A second ends the run.
const MAX_GAPS: usize = 2;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(15);
/// A stdio server has as long to exit as it took to start, within these bounds.
const EXIT_PATIENCE: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(20));
/// The whole run may take this many timeouts, so that a server cannot drag it out by being just in time.
const TIMEOUTS_PER_RUN: u32 = 30;
const SHORTEST_RUN_LIMIT: Duration = Duration::from_secs(300);
const MAX_RUN_BYTES: usize = 48 << 20;
const MAX_RUN_VALUES: usize = 1_500_000;

/// The run cannot go on. The reason is among the evidence's gaps.
struct Halted;

type Flow<T = ()> = Result<T, Halted>;

struct Runner<'a> {
    target: &'a Target,
    options: &'a Options,
    seen: Evidence,
    /// With its number. Opened by the next request when there is none.
    connection: Option<(usize, Connection)>,
    connections_opened: usize,
    started: Instant,
    bytes_received: usize,
    values_received: usize,
    has_waited_for_rate_limit: bool,
    server_log: String,
}

/// Runs the whole plan. Also returns the end of the server's own output, unredacted.
pub(super) async fn gather(target: &Target, options: &Options) -> (Evidence, String) {
    let mut runner = Runner::new(target, options);
    match Hosted::start(target, options.timeouts.first.max(Timeouts::default().first)).await {
        Ok(hosted) => {
            runner.seen.halted = runner.follow_plan().await.is_err();
            runner.disconnect().await;
            runner.examine_authorization().await;
            runner.compare_with_others().await;
            runner.keep_log(hosted.stop().await);
        }
        Err(error) => {
            runner.seen.gaps.extend(error.loss.map(|loss| Gap { label: step::DISCOVER, loss }));
            runner.seen.halted = true;
            runner.server_log = error.log;
        }
    }
    (runner.seen, runner.server_log)
}

impl<'a> Runner<'a> {
    fn new(target: &'a Target, options: &'a Options) -> Self {
        let site = match target {
            Target::Stdio(_) => Site::default(),
            Target::Http(endpoint) => Site { loopback: endpoint.is_loopback(), tls: endpoint.url.scheme() == "https" },
        };
        let calls = options.calls.iter().filter(|_| options.allow_mutating_probes).take(MAX_CALLS).cloned().collect();
        let seen = Evidence {
            transcript: Transcript::new(target.transport()),
            site,
            may_read: options.allow_resource_read,
            may_mutate: options.allow_mutating_probes,
            calls,
            tried: Default::default(),
            gaps: Vec::new(),
            halted: false,
            exited_on_eof: None,
            authorization: None,
            second_user: None,
            replica: None,
            asides: Vec::new(),
            aside_gap: None,
        };
        Self {
            target,
            options,
            seen,
            connection: None,
            connections_opened: 0,
            started: Instant::now(),
            bytes_received: 0,
            values_received: 0,
            has_waited_for_rate_limit: false,
            server_log: String::new(),
        }
    }

    /// Sends a request that must be answered, and records it.
    async fn send(&mut self, label: &'static str, sent: Sent) -> Flow<&Exchange> {
        let exchange = self.exchange(sent, Until::StreamEnd).await;
        self.record(label, exchange, |_| false).await
    }

    /// Sends without recording. The first `Retry-After` of the run is honoured.
    async fn exchange(&mut self, sent: Sent, until: Until) -> Exchange {
        let exchange = self.transmit(sent, until).await;
        let asked = retry_after(&exchange.reply.headers);
        let is_limited = matches!(exchange.reply.status, Some(429 | 503)) && !self.has_waited_for_rate_limit;
        let Some(wait) = asked.filter(|wait| is_limited && *wait <= MAX_RETRY_AFTER) else {
            return exchange;
        };
        self.has_waited_for_rate_limit = true;
        tokio::time::sleep(wait).await;
        self.transmit(exchange.sent, until).await
    }

    async fn transmit(&mut self, sent: Sent, until: Until) -> Exchange {
        match self.admit(&sent).and_then(|()| self.connect()) {
            Ok((number, connection)) => Exchange { connection: number, ..connection.send(sent, until).await },
            Err(loss) => Exchange { sent, reply: Reply::lost(loss), ..Exchange::default() },
        }
    }

    /// Checks the limits of the run, and the read-only policy whatever a probe claims about itself.
    fn admit(&self, sent: &Sent) -> Result<(), Loss> {
        let is_given = || self.seen.calls.iter().any(|call| call.method == sent.method());
        let run_limit = (self.options.timeouts.each * TIMEOUTS_PER_RUN).max(SHORTEST_RUN_LIMIT);
        let problem = match sent.method() {
            method::CALL_TOOL if !self.seen.may_mutate => "calling tools was not allowed".to_owned(),
            method::READ_RESOURCE if !self.seen.may_read && !is_given() => "reading was not allowed".to_owned(),
            _ if self.started.elapsed() > run_limit => {
                format!("the run took more than {}", humantime::format_duration(run_limit))
            }
            _ if self.bytes_received > MAX_RUN_BYTES => format!("the server sent over {} MB", MAX_RUN_BYTES >> 20),
            _ if self.values_received > MAX_RUN_VALUES => "the server sent too many JSON values".to_owned(),
            _ => return Ok(()),
        };
        Err(Loss::OverLimit(problem))
    }

    fn connect(&mut self) -> Result<(usize, &mut Connection), Loss> {
        let current = match self.connection.take() {
            Some(current) => current,
            None => {
                let opened = Connection::open(self.target, self.timeouts_for_next_connection())?;
                self.connections_opened += 1;
                (self.connections_opened, opened)
            }
        };
        let (number, connection) = self.connection.insert(current);
        Ok((*number, connection))
    }

    /// Only a process that has been seen to start earns the long first wait a second time.
    fn timeouts_for_next_connection(&self) -> Timeouts {
        let has_started = self.seen.transcript.exchanges.iter().any(|exchange| !exchange.reply.messages.is_empty());
        match self.connections_opened == 0 || (has_started && !self.seen.is_http()) {
            true => self.options.timeouts,
            false => Timeouts::uniform(self.options.timeouts.each),
        }
    }

    /// Adds `exchange` to the transcript. A loss that is not `expected` is a gap.
    async fn record(
        &mut self,
        label: &'static str,
        exchange: Exchange,
        expected: fn(&Loss) -> bool,
    ) -> Flow<&Exchange> {
        let (loss, index) = (exchange.reply.loss(), self.seen.transcript.exchanges.len());
        self.bytes_received += exchange.reply.bytes;
        self.values_received += exchange.reply.values;
        self.seen.transcript.exchanges.push(Exchange { label: label.to_owned(), ..exchange });
        if let Some(loss) = loss {
            // An expected silence leaves the process usable; anything else may have left it mid-message.
            if !(self.seen.is_http() || (expected(&loss) && matches!(loss, Loss::Timeout(_)))) {
                self.stop(Duration::ZERO).await;
            }
            if !expected(&loss) {
                self.lose(label, loss)?;
            }
        }
        self.seen.transcript.exchanges.get(index).ok_or(Halted)
    }

    fn lose(&mut self, label: &'static str, loss: Loss) -> Flow {
        let may_pass = loss.is_server_failure() || matches!(loss, Loss::Unauthorized(403) | Loss::Unavailable(_));
        self.seen.gaps.push(Gap { label, loss });
        if may_pass && self.seen.gaps.len() < MAX_GAPS { Ok(()) } else { Err(Halted) }
    }

    /// Ends the current connection politely. The next request opens another.
    async fn disconnect(&mut self) {
        let is_hopeless = self.seen.halted || self.seen.exited_on_eof == Some(false);
        let start_up = self.seen.discover().map(|discover| discover.reply.elapsed).unwrap_or_default();
        self.stop(if is_hopeless { Duration::ZERO } else { start_up.clamp(EXIT_PATIENCE.0, EXIT_PATIENCE.1) }).await;
    }

    async fn stop(&mut self, patience: Duration) {
        let Some((number, connection)) = self.connection.take() else { return };
        let closed = connection.close(patience).await;
        self.seen.exited_on_eof = self.seen.exited_on_eof.or(closed.exited_on_eof);
        if closed.last_words.bytes > 0 {
            let label = step::SHUTDOWN.to_owned();
            let exchange = Exchange { label, connection: number, sent: Sent::default(), reply: closed.last_words };
            self.seen.transcript.exchanges.push(exchange);
        }
        self.keep_log(closed.stderr);
    }

    /// Keeps the output of the process that suffered the first gap, or else of the last that had any.
    fn keep_log(&mut self, log: String) {
        if !log.trim().is_empty() && (self.seen.gaps.is_empty() || self.server_log.is_empty()) {
            self.server_log = log;
        }
    }

    /// Makes the next request open a new connection. Over HTTP the current one is returned, still
    /// open; a stdio server is stopped, since two copies might fight over a lock or a port.
    async fn set_aside(&mut self) -> Option<(usize, Connection)> {
        if !self.seen.is_http() {
            self.disconnect().await;
        }
        self.connection.take()
    }
}

/// The wait that `Retry-After` asks for. A date counts from the server's own clock, where it gives one.
fn retry_after(headers: &Headers) -> Option<Duration> {
    if let Ok(seconds) = headers.get("Retry-After")?.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = |name| httpdate::parse_http_date(headers.get(name)?).ok();
    Some(date("Retry-After")?.duration_since(date("Date").unwrap_or_else(SystemTime::now)).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_read_as_seconds_or_as_a_date() {
        let wait = |asked: &str| {
            let mut headers = Headers::default();
            headers.set("Date", "Tue, 28 Jul 2026 10:00:00 GMT");
            headers.set("Retry-After", asked);
            retry_after(&headers).map(|wait| wait.as_secs())
        };
        let asked = ["3", "Tue, 28 Jul 2026 10:00:04 GMT", "Tuesday, 28-Jul-26 09:00:00 GMT", "soon"];
        assert_eq!(asked.map(wait), [Some(3), Some(4), Some(0), None]);
    }
}
