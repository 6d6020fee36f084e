//! The subscriptions in the evidence, for the rules that judge them.

use crate::analyze::rules::prelude::*;

pub(super) const NOTHING_ANNOUNCED: Unjudged = Unjudged::NotApplicable("the server announces no changes");

/// The subscriptions that the server took up, rightly or wrongly.
pub(super) fn accepted(seen: &Evidence) -> Result<Vec<&Exchange>, Unjudged> {
    let mut listens = some(seen.step(step::WIDE_LISTEN)?, NOTHING_ANNOUNCED)?;
    // The narrow one may ask for nothing that the server has, so it is free to say nothing.
    listens.extend(seen.step(step::NARROW_LISTEN)?.into_iter().filter(|listen| !listen.reply.messages.is_empty()));
    listens.extend(seen.step(step::WATCHING_LISTEN)?);
    listens.retain(|listen| !was_refused(listen));
    some(listens, Unjudged::NotApplicable("`subscriptions/listen` was refused"))
}

pub(super) fn was_refused(listen: &Exchange) -> bool {
    let has_failed = listen.error().is_some() || listen.reply.status.is_some_and(|status| status >= 400);
    has_failed && notifications(listen).next().is_none()
}

/// What arrived for a subscription. On stdio that leaves out what belongs to others, or to no one.
pub(super) fn notifications(listen: &Exchange) -> impl Iterator<Item = &Value> {
    listen.reply.messages.iter().filter(|candidate| {
        message::kind(candidate) == Some(Kind::Notification)
            && (listen.reply.status.is_some() || message::opens_subscription(candidate))
    })
}

pub(super) fn is_acknowledgment(notification: &Value) -> bool {
    message::method(notification) == method::ACKNOWLEDGED
}

pub(super) fn filter(listen: &Exchange) -> &Value {
    &listen.sent.params()["notifications"]
}

/// The method of each change notification that was sent outside any subscription.
pub(super) fn stray_changes(seen: &Evidence) -> impl Iterator<Item = &str> {
    let strays = seen.messages(Kind::Notification).filter(|(exchange, notification)| {
        exchange.method() != method::LISTEN
            && message::announces_change(notification)
            && (seen.is_http() || message::subscription_id(notification).is_none())
    });
    strays.map(|(_, change)| message::method(change))
}
