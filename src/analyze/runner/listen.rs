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
    /// Opens one subscription to all that the server announces, and beside it one to almost nothing.
    pub(super) async fn open_subscriptions(&mut self) -> Flow {
        let announced = self.seen.announced_lists();
        let mut wide: Map<_, _> = announced.iter().map(|list| (list.filter_field(), json!(true))).collect();
        if self.seen.capabilities()["resources"]["subscribe"] == true {
            let uri = self.seen.items_so_far(List::Resources).find_map(|resource| resource["uri"].as_str());
            wide.insert("resourceSubscriptions".into(), json!([uri.unwrap_or(INVENTED_URI)]));
        }
        if wide.is_empty() || !self.listen(step::WIDE_LISTEN, wide.clone().into()).await? {
            return Ok(());
        }
        let quiet = [List::Prompts, List::Resources].into_iter().find(|list| announced.contains(list));
        self.listen(step::NARROW_LISTEN, json!({quiet.unwrap_or(List::Prompts).filter_field(): true})).await?;
        if !self.seen.is_http() && self.listen(step::CANCELLED_LISTEN, wide.into()).await? {
            self.cancel_subscription().await?;
        }
        Ok(())
    }

    /// Whether the subscription is open. Silence is the rule's to judge, once the server proves to be alive.
    async fn listen(&mut self, label: &'static str, filter: Value) -> Flow<bool> {
        self.warm_up().await?;
        let sent = Sent::modern(&Call::new(method::LISTEN, json!({"notifications": filter})));
        let exchange = self.exchange(sent, Until::FirstMessage).await;
        let end = self.record(label, exchange, |loss| matches!(loss, Loss::Timeout(_))).await?.reply.end.clone();
        if let End::Lost(silence @ Loss::Timeout(_)) = &end
            && !self.send(step::HEALTH, self.seen.ordinary()).await.is_ok_and(|health| health.reply.loss().is_none())
        {
            self.lose(label, silence.clone())?;
        }
        Ok(end == End::StillOpen)
    }

    /// What is already on its way when the cancellation is sent stays with the subscription's own exchange.
    async fn cancel_subscription(&mut self) -> Flow {
        let id = self.seen.transcript.labelled(step::CANCELLED_LISTEN).last().and_then(|listen| listen.sent.id());
        let sent = Sent::modern(&Call::new(method::CANCELLED, json!({"requestId": id}))).into_notification();
        let exchange = self.send_unanswerable(sent).await;
        self.record(step::CANCELLATION, exchange, |_| false).await?;
        self.send(step::HEALTH, self.seen.ordinary()).await?;
        self.catch_up(step::CANCELLED_LISTEN, Duration::ZERO).await;
        Ok(())
    }

    /// Collects what the subscriptions have delivered, waiting only if a list is known to have changed.
    pub(super) async fn read_subscriptions(&mut self) {
        let changed = |list| self.seen.listings_differ(list, step::LATER_LISTING, step::LISTING_AFTER_CALLS);
        let is_due = self.seen.announced_lists().into_iter().any(changed);
        self.catch_up(step::WIDE_LISTEN, if is_due { ANNOUNCEMENT } else { Duration::ZERO }).await;
        self.catch_up(step::NARROW_LISTEN, Duration::ZERO).await;
        let cancelled = self.seen.transcript.labelled(step::CANCELLED_LISTEN).last();
        if let Some(cancelled) = cancelled.filter(|listen| listen.reply.end == End::StillOpen) {
            let label = step::AFTER_CANCELLATION.to_owned();
            let afterwards = Exchange { label, reply: Reply::default(), ..cancelled.clone() };
            self.seen.transcript.exchanges.push(afterwards);
            self.catch_up(step::AFTER_CANCELLATION, Duration::ZERO).await;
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
