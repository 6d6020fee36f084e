//! Sends the probes that the rules declare, each in the way that it asks for.

use std::time::Duration;

use super::{Flow, Runner};
use crate::analyze::check::Check;
use crate::analyze::probe::{Delivery, Phase, Probe, step};
use crate::analyze::rules;
use crate::protocol::Call;
use crate::protocol::message::{self, Kind};
use crate::transcript::{Exchange, Loss, Reply, Sent};
use crate::transport::Until;

/// How long a stream that GET opened has to show its first event.
const FIRST_EVENT: Duration = Duration::from_secs(1);

impl Runner<'_> {
    pub(super) async fn send_probes(&mut self, phase: Phase) -> Flow {
        let checks: Vec<_> = rules::all().filter(|check| self.wants(check)).collect();
        for probe in checks.iter().flat_map(|check| check.probes).filter(|probe| probe.phase == phase) {
            if self.seen.allows(probe.tier).is_ok() && !self.seen.tried.contains(probe.label) {
                self.send_probe(probe).await?;
                self.seen.tried.insert(probe.label);
            }
        }
        Ok(())
    }

    /// Skipping a rule stops its probes. `--only` does not stop those that a selected rule watches.
    fn wants(&self, check: &Check) -> bool {
        let selection = &self.options.selection;
        let is_watched = || rules::all().any(|other| other.watches && selection.includes(other.rule));
        check.exclusion(self.seen.transcript.transport, self.options).is_none()
            && (selection.includes(check.rule) || (!selection.skip.contains(check.rule.id) && is_watched()))
    }

    async fn send_probe(&mut self, probe: &Probe) -> Flow {
        let requests = (probe.build)(&self.seen);
        if let Delivery::Together = probe.delivery {
            return self.send_together(probe, requests).await;
        }
        for sent in requests {
            if probe.phase != Phase::Opening {
                self.warm_up().await?;
            }
            let exchange = match probe.delivery {
                Delivery::Plain | Delivery::Together => self.exchange(sent, Until::StreamEnd).await,
                Delivery::LowerCase => self.send_in_lower_case(sent).await,
                Delivery::Unanswerable => self.send_unanswerable(sent).await,
                Delivery::Peek => self.peek(sent).await,
                Delivery::Retry(vary) => {
                    let call = Call::new(sent.method(), sent.params().clone());
                    let first = self.send(step::FIRST_ROUND, sent).await?;
                    let Some(retry) = first.input_required().and_then(|asked| vary(&call, asked)) else { continue };
                    self.exchange(self.seen.capable(&retry), Until::StreamEnd).await
                }
            };
            self.record(probe.label, exchange, probe.expects).await?;
        }
        Ok(())
    }

    /// A flawed first request would read as an old client's opening, so a new process gets a good one first.
    pub(super) async fn warm_up(&mut self) -> Flow {
        if self.connection.is_none() && !self.seen.is_http() {
            self.send(step::HEALTH, self.seen.ordinary()).await?;
        }
        Ok(())
    }

    async fn send_together(&mut self, probe: &Probe, requests: Vec<Sent>) -> Flow {
        let (number, exchanges) = match self.connect() {
            Ok((number, connection)) => (number, connection.send_together(requests).await),
            Err(loss) => return self.lose(probe.label, loss),
        };
        for mut exchange in exchanges {
            if exchange.reply.loss() == Some(Loss::RateLimited) {
                exchange = self.exchange(exchange.sent, Until::StreamEnd).await;
            }
            self.record(probe.label, Exchange { connection: number, ..exchange }, probe.expects).await?;
        }
        Ok(())
    }

    async fn send_in_lower_case(&mut self, sent: Sent) -> Exchange {
        let usual = self.set_aside().await;
        let exchange = match self.connect().and_then(|(_, connection)| connection.lower_header_names()) {
            Ok(()) => self.exchange(sent, Until::StreamEnd).await,
            Err(loss) => Exchange { sent, reply: Reply::lost(loss), ..Exchange::default() },
        };
        self.connection = usual;
        exchange
    }

    /// On stdio, whatever comes before the answer to the next request is the answer to `sent`.
    pub(super) async fn send_unanswerable(&mut self, sent: Sent) -> Exchange {
        let mut exchange = self.exchange(sent, Until::Response).await;
        if !self.seen.is_http() && exchange.reply.loss().is_none() {
            let mut reply = self.exchange(self.seen.ordinary(), Until::Response).await.reply;
            if let Some(own) = reply.response_index.filter(|&index| index < reply.messages.len()) {
                reply.messages.remove(own);
            }
            reply.response_index = reply.messages.iter().position(|m| message::kind(m) == Some(Kind::Response));
            exchange.reply = reply;
        }
        exchange
    }

    async fn peek(&mut self, sent: Sent) -> Exchange {
        let mut exchange = self.exchange(sent, Until::Head).await;
        if let Some((_, connection)) = &mut self.connection {
            connection.catch_up(&mut exchange, FIRST_EVENT).await;
            connection.hang_up();
        }
        exchange
    }
}
