//! Subscriptions, which stay open while other requests are made.

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::{Flow, Runner};
use crate::analyze::probe::{INVENTED_URI, step};
use crate::protocol::{Call, List, method};
use crate::transcript::{End, Exchange, Loss, Reply, Sent};
use crate::transport::Until;

/// How long a notification may take to follow the change that it announces.
const ANNOUNCEMENT: Duration = Duration::from_secs(2);

impl Runner<'_> {
    /// Opens a subscription to all that the server announces, and beside it one to almost nothing.
    pub(super) async fn open_subscriptions(&mut self) -> Flow {
        let wide = self.wide_filter();
        if wide.is_empty() || !self.listen(step::WIDE_LISTEN, wide.clone().into()).await? {
            return Ok(());
        }
        if !self.seen.is_http() && self.is_blocked().await? {
            // Only a second process that stalls in the same place shows that the subscription is to blame.
            let is_open = self.listen(step::REPEATED_LISTEN, wide.into()).await?;
            if !(is_open && self.is_blocked().await?) {
                self.lose(step::BESIDE_LISTEN, Loss::Timeout(self.options.timeouts.each))?;
            }
            return Ok(());
        }
        let announced = self.seen.announced_lists();
        let quiet = [List::Prompts, List::Resources].into_iter().find(|list| announced.contains(list));
        self.listen(step::NARROW_LISTEN, json!({quiet.unwrap_or(List::Prompts).filter_field(): true})).await?;
        if !self.seen.is_http() {
            self.cancel_wide_subscription().await?;
        }
        // Some SDKs serve only a connection's latest subscription, so the one that must hear goes last.
        if !self.seen.calls.is_empty() {
            self.listen(step::WATCHING_LISTEN, wide.into()).await?;
        }
        Ok(())
    }

    fn wide_filter(&self) -> Map<String, Value> {
        let mut filter: Map<_, _> =
            self.seen.announced_lists().iter().map(|list| (list.filter_field(), json!(true))).collect();
        if self.seen.capabilities()["resources"]["subscribe"] == true {
            let uri = self.seen.items_so_far(List::Resources).find_map(|resource| resource["uri"].as_str());
            filter.insert("resourceSubscriptions".into(), json!([uri.unwrap_or(INVENTED_URI)]));
        }
        filter
    }

    /// Whether the subscription is open. Silence is the rule's to judge, once the server proves to be alive.
    async fn listen(&mut self, label: &'static str, filter: Value) -> Flow<bool> {
        self.warm_up().await?;
        let sent = Sent::modern(&Call::new(method::LISTEN, json!({"notifications": filter})));
        let exchange = self.exchange(sent, Until::FirstMessage).await;
        let end = self.record(label, exchange, is_silence).await?.reply.end.clone();
        if let End::Lost(silence @ Loss::Timeout(_)) = &end
            && !self.send(step::HEALTH, self.seen.ordinary()).await.is_ok_and(|health| health.reply.loss().is_none())
        {
            self.lose(label, silence.clone())?;
        }
        Ok(end == End::StillOpen)
    }

    /// Whether the open subscription keeps a stdio server from answering anything else. If so, it is stopped.
    async fn is_blocked(&mut self) -> Flow<bool> {
        let exchange = self.exchange(self.seen.ordinary(), Until::Response).await;
        let is_blocked = self.record(step::BESIDE_LISTEN, exchange, is_silence).await?.reply.loss().is_some();
        if is_blocked {
            self.stop(Duration::ZERO).await;
        }
        Ok(is_blocked)
    }

    /// What is already on its way when the cancellation is sent stays with the subscription's own exchange.
    async fn cancel_wide_subscription(&mut self) -> Flow {
        self.warm_up().await?;
        let id = self.seen.transcript.labelled(step::WIDE_LISTEN).last().and_then(|listen| listen.sent.id());
        let sent = Sent::modern(&Call::new(method::CANCELLED, json!({"requestId": id}))).into_notification();
        let exchange = self.send_unanswerable(sent).await;
        self.record(step::CANCELLATION, exchange, |_| false).await?;
        self.send(step::HEALTH, self.seen.ordinary()).await?;
        self.catch_up(step::WIDE_LISTEN, Duration::ZERO).await;
        let afterwards = self.seen.transcript.labelled(step::WIDE_LISTEN).last().map(|cancelled| Exchange {
            label: step::AFTER_CANCELLATION.to_owned(),
            reply: Reply::default(),
            ..cancelled.clone()
        });
        self.seen.transcript.exchanges.extend(afterwards);
        Ok(())
    }

    /// Collects what the subscriptions have delivered, waiting only if a list is known to have changed.
    pub(super) async fn read_subscriptions(&mut self) {
        let changed = |list| self.seen.listings_differ(list, step::LATER_LISTING, step::LISTING_AFTER_CALLS);
        let is_due = self.seen.announced_lists().into_iter().any(changed);
        self.catch_up(step::WATCHING_LISTEN, if is_due { ANNOUNCEMENT } else { Duration::ZERO }).await;
        for label in [step::AFTER_CANCELLATION, step::WIDE_LISTEN, step::NARROW_LISTEN] {
            self.catch_up(label, Duration::ZERO).await;
        }
        if let Some((_, connection)) = &mut self.connection {
            connection.hang_up();
        }
    }

    async fn catch_up(&mut self, label: &str, patience: Duration) {
        let Some((number, connection)) = &mut self.connection else { return };
        let mut exchanges = self.seen.transcript.exchanges.iter_mut();
        if let Some(open) = exchanges.find(|exchange| exchange.label == label && exchange.connection == *number) {
            connection.catch_up(open, patience).await;
        }
    }
}

fn is_silence(loss: &Loss) -> bool {
    matches!(loss, Loss::Timeout(_))
}
