//! A 2026-07-28 client's request, to a server of either era.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Value, json};

use super::conversation::{Audience, Conversation};
use super::state::Binding;
use super::{Bridge, retry};
use crate::bridge::Sink;
use crate::bridge::translate::changes::{self, Filter};
use crate::bridge::translate::incoming::Mirrors;
use crate::bridge::translate::{Era, Outcome, Profile, invalid_params, method_not_found, requests, results, tools};
use crate::bridge::upstream::{Connection, Subscription, Upstream};
use crate::protocol::{Call, REVISION, meta, method};

pub(super) async fn answer(
    bridge: &Rc<Bridge>,
    binding: Binding,
    id: &Value,
    mirrors: Option<&Mirrors>,
    sink: &Sink,
) -> Outcome {
    let call = Rc::clone(&binding.call);
    let audience = Rc::new(Audience { sink: sink.clone(), profile: Profile::of(&call.params) });
    if !call.params["requestState"].is_null() {
        return retry::answer(bridge, binding, audience).await;
    }
    let upstream = bridge.pool.upstream_of(&binding.principal)?;
    let connection = upstream.connect().await?;
    if call.method == method::LISTEN {
        let closing = listen(bridge, &upstream, &call, id, sink).await?;
        return Ok(results::sign(closing, connection.greeting()));
    }
    if let Some(mirrors) = mirrors {
        check_param_headers(&connection, &call, mirrors).await?;
    }
    let is_about_a_task = call.method.starts_with("tasks/");
    let for_server = match connection.era() {
        Era::Legacy if call.method == method::DISCOVER => return Ok(results::discovery(connection.greeting())),
        Era::Legacy if is_about_a_task => return Err(method_not_found()),
        Era::Legacy if !requests::is_common(&call.method) && !connection.takes_unknown_methods() => {
            return Err(method_not_found());
        }
        Era::Legacy => requests::for_legacy(&call),
        Era::Modern if is_about_a_task => bridge.rounds.seals.open_task_handle(&binding),
        Era::Modern => Call::clone(&call),
    };
    let conversation = Conversation::start(bridge, binding, upstream, &for_server, &audience.profile).await?;
    let mut result = conversation.proceed(&RefCell::new(Rc::downgrade(&audience))).await?;
    if call.method == method::DISCOVER {
        result["supportedVersions"] = json!([REVISION]);
    }
    Ok(result)
}

async fn check_param_headers(connection: &Rc<Connection>, call: &Call, mirrors: &Mirrors) -> Result<(), Value> {
    let check = async || match connection.tool(call).await {
        Some(tool) => tools::check_param_headers(&tool, &call.params["arguments"], mirrors),
        None => Ok(()),
    };
    if check().await.is_ok() {
        return Ok(());
    }
    // The tool may have changed since it was listed.
    connection.forget_tools();
    check().await
}

/// Ends only when the bridge shuts down, with the result that tells the client so.
async fn listen(bridge: &Bridge, upstream: &Rc<Upstream>, call: &Call, id: &Value, sink: &Sink) -> Outcome {
    let wish = &call.params["notifications"];
    if !wish.is_object() {
        return Err(invalid_params("`params.notifications` must be an object."));
    }
    let mut subscription = Subscription::open(upstream, &Filter::read(wish)).await?;
    let mut notification = subscription.granted.acknowledgment();
    while sink.send(changes::tagged(notification, id)).await.is_ok() {
        notification = tokio::select! {
            change = subscription.next() => change,
            () = bridge.stopping.wait() => break,
        };
    }
    Ok(json!({"resultType": "complete", "_meta": {meta::SUBSCRIPTION_ID: id}}))
}
