//! The order of a run. A stdio process is pinned to an era by its first requests, so new clients,
//! a second connection and old clients each get their own.

use std::time::Duration;

use serde_json::json;

use super::{Flow, Halted, Runner};
use crate::analyze::probe::{Phase, step};
use crate::protocol::{Call, List, code, method};
use crate::transcript::{Loss, Sent};
use crate::transport::{Pager, Until};

/// A list with more pages is fetched once, and not compared.
const MAX_REPEATED_PAGES: usize = 20;

impl Runner<'_> {
    pub(super) async fn follow_plan(&mut self) -> Flow {
        self.find_era().await?;
        if self.seen.speaks_modern() {
            self.probe_first_connection().await?;
            self.probe_other_connections().await?;
            self.send_probes(Phase::Last).await?;
            self.split_calls().await?;
        }
        if self.seen.initialize().is_none() {
            self.visit_as_old_client().await?;
        }
        self.send_probes(Phase::AnyEra).await
    }

    /// An old server may hang or die on `server/discover`. That is its answer only if it then serves
    /// an old client, and a cold start is not to blame.
    async fn find_era(&mut self) -> Flow {
        let Some((loss, was_up)) = self.discover().await? else { return self.try_lists().await };
        self.stop(Duration::ZERO).await;
        let initialize = self.exchange(Sent::initialize(&json!({})), Until::Response).await;
        let is_alive = initialize.reply.response().is_some() && initialize.reply.loss().is_none();
        self.end_session(&initialize).await;
        if is_alive && (was_up || self.discover().await?.is_some()) && initialize.result().is_some() {
            return Ok(());
        }
        if is_alive && self.seen.discover().is_some_and(|discover| discover.reply.loss().is_none()) {
            return self.try_lists().await;
        }
        self.lose(step::DISCOVER, loss)?;
        Err(Halted)
    }

    /// If the server hung or died: how, and whether it had been heard from.
    async fn discover(&mut self) -> Flow<Option<(Loss, bool)>> {
        self.disconnect().await;
        let exchange = self.exchange(Sent::modern(&Call::bare(method::DISCOVER)), Until::StreamEnd).await;
        let reply = &self.record(step::DISCOVER, exchange, Loss::is_server_failure).await?.reply;
        match reply.loss() {
            Some(loss) if loss.is_server_failure() => Ok(Some((loss, !reply.messages.is_empty()))),
            Some(_) => Err(Halted),
            None => Ok(None),
        }
    }

    /// A server may serve the revision and lack only `server/discover`.
    async fn try_lists(&mut self) -> Flow {
        if self.connection.as_ref().is_some_and(|(_, connection)| connection.was_nudged()) && self.seen.speaks_modern()
        {
            self.disconnect().await;
        }
        for list in [List::Tools, List::Prompts, List::Resources] {
            if self.seen.speaks_modern() {
                break;
            }
            let exchange = self.exchange(Sent::modern(&Call::bare(list.method())), Until::Response).await;
            let trial = self.record(step::TRIAL_LIST, exchange, Loss::is_server_failure).await?;
            if trial.error_code() != Some(code::METHOD_NOT_FOUND) {
                break;
            }
        }
        Ok(())
    }

    async fn probe_first_connection(&mut self) -> Flow {
        self.send_probes(Phase::Opening).await?;
        for list in List::ALL {
            self.list(step::FIRST_LISTING, list).await?;
        }
        self.send_probes(Phase::Main).await?;
        self.open_subscriptions().await?;
        self.list_again(step::LATER_LISTING).await?;
        self.make_given_calls().await?;
        self.read_subscriptions().await;
        self.send_probes(Phase::Calls).await
    }

    /// One difference proves nothing, since lists may change with time, so it is looked at from three more sides.
    async fn probe_other_connections(&mut self) -> Flow {
        let first = self.set_aside().await;
        self.list_again(step::SECOND_CONNECTION).await?;
        let reference = self.seen.reference_listing();
        if List::ALL.into_iter().any(|list| self.seen.listings_differ(list, reference, step::SECOND_CONNECTION)) {
            self.list_again(step::SECOND_CONNECTION_AGAIN).await?;
            self.disconnect().await;
            self.list_again(step::THIRD_CONNECTION).await?;
            if first.is_some() {
                self.connection = first;
                self.list_again(step::BACK_ON_FIRST).await?;
            }
        }
        Ok(())
    }

    /// Fetches once more each list that the first listing found.
    pub(super) async fn list_again(&mut self, label: &'static str) -> Flow {
        for list in List::ALL {
            if self.seen.listing(step::FIRST_LISTING, list).is_none() {
                continue;
            }
            if self.seen.pages(step::FIRST_LISTING, list).count() <= MAX_REPEATED_PAGES {
                self.list(label, list).await?;
            } else if self.connection.is_none() {
                self.send(label, Sent::modern(&Call::bare(list.method()))).await?;
            }
        }
        Ok(())
    }

    async fn list(&mut self, label: &'static str, list: List) -> Flow {
        let mut pager = Pager::new(list, self.options.max_pages);
        let mut next = Some(pager.first());
        while let Some(call) = next.take() {
            match pager.after(self.send(label, Sent::modern(&call)).await?) {
                Ok(call) => next = call,
                Err(loss) => self.lose(label, loss)?,
            }
        }
        Ok(())
    }
}
