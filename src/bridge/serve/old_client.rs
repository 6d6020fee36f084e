//! An old client's request, to a server of either era.

use std::rc::Rc;
use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::Session;
use crate::bridge::Sink;
use crate::bridge::task::Task;
use crate::bridge::translate::changes::Filter;
use crate::bridge::translate::questions::{self, Keyed};
use crate::bridge::translate::{
    Era, Outcome, Profile, incoming, internal_error, method_not_found, old_method, remove_meta, requests, results,
    tools,
};
use crate::bridge::upstream::{Event, Subscription};
use crate::protocol::{Call, List, meta, method};

/// A server that still asks after this many rounds of answers is taken to be in a loop.
const MAX_ROUNDS_OF_QUESTIONS: usize = 10;
/// With the pauses, this lets a server say "not yet" for about ten minutes.
const MAX_ROUNDS: u32 = 600;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const MAX_PAUSE: Duration = Duration::from_secs(1);

pub(super) async fn answer(session: &Session, call: &Call, sink: &Sink) -> Outcome {
    if call.method == method::PING {
        return Ok(json!({}));
    }
    if call.method == method::INITIALIZE {
        let connection = session.upstream.greet().await?;
        return Ok(match connection.era() {
            Era::Legacy => connection.greeting().clone(),
            Era::Modern => results::handshake(connection.greeting(), &session.owner.hello),
        });
    }
    let connection = session.upstream.connect().await?;
    let profile = Profile {
        capabilities: requests::without_tasks(&session.owner.hello["capabilities"]),
        log_level: session.upstream.settings.borrow().log_level.clone(),
        progress_token: call.params["_meta"].get(meta::PROGRESS_TOKEN).cloned(),
    };
    let result = match (connection.era(), call.method.as_str()) {
        (Era::Legacy, _) => relay(session, call, &profile, sink).await?,
        (Era::Modern, old_method::SET_LEVEL) => incoming::check_log_level(&call.params["level"]).map(|()| json!({}))?,
        (Era::Modern, old_method::SUBSCRIBE | old_method::UNSUBSCRIBE) => json!({}),
        (Era::Modern, method::DISCOVER | method::LISTEN) => return Err(method_not_found()),
        (Era::Modern, other) if other.starts_with("tasks/") => return Err(method_not_found()),
        (Era::Modern, _) => {
            let mut result = converse(session, call, &profile, sink).await.map_err(results::error_for_legacy)?;
            if connection.is_http()
                && call.method == List::Tools.method()
                && let Some(listed) = results::items_mut(&mut result, List::Tools)
            {
                // Their calls need headers that cannot be made.
                listed.retain(tools::has_valid_annotations);
            }
            results::for_legacy(&call.method, result)
        }
    };
    remember(session, call).await?;
    Ok(result)
}

/// Sends one request, and hands on what the server says until it ends.
async fn relay(session: &Session, call: &Call, profile: &Profile, sink: &Sink) -> Outcome {
    let mut flight = session.upstream.call(call, profile).await?;
    loop {
        match flight.next().await {
            Event::Done(outcome) => return outcome,
            Event::Question(question) => flight.refuse(&question),
            Event::Notice(notice) => {
                if let Some(notice) = results::restore_progress_token(profile, notice) {
                    session.tell(notice, sink).await;
                }
            }
        }
    }
}

/// Makes a call to a 2026-07-28 server, and retries it with the client's answers until it is complete.
async fn converse(session: &Session, call: &Call, profile: &Profile, sink: &Sink) -> Outcome {
    let mut attempt = requests::for_modern(call, &session.owner.hello, profile);
    let mut rounds_of_questions = 0;
    for round in 1..=MAX_ROUNDS {
        let result = relay(session, &attempt, profile, sink).await?;
        if !questions::is_input_required(&result) {
            return Ok(result);
        }
        let asked = questions::in_result(&result);
        questions::check_capabilities(&profile.capabilities, &asked)?;
        if asked.is_empty() {
            sleep((FIRST_PAUSE * round).min(MAX_PAUSE)).await;
        } else if rounds_of_questions == MAX_ROUNDS_OF_QUESTIONS {
            break;
        } else {
            rounds_of_questions += 1;
        }
        attempt = attempt.retry(&result, ask_all(session, &asked, sink).await?);
    }
    Err(internal_error("The server kept asking for input, and the bridge gave up."))
}

/// An error from the client ends the call, since `inputResponses` has no form for one.
async fn ask_all(session: &Session, asked: &Keyed, sink: &Sink) -> Result<Keyed, Value> {
    let answers = try_join_all(asked.values().map(|question| session.ask(question, sink))).await.map_err(|error| {
        let reason = error["message"].as_str().unwrap_or_default();
        internal_error(&format!("The client did not answer the server's question: {reason}"))
    })?;
    Ok(asked.keys().cloned().zip(answers).collect())
}

/// Keeps what a successful request has set up.
async fn remember(session: &Session, call: &Call) -> Result<(), Value> {
    let (settings, uri) = (&session.upstream.settings, call.name().unwrap_or_default());
    let has_changed = match call.method.as_str() {
        old_method::SET_LEVEL => {
            settings.borrow_mut().log_level = Some(call.params["level"].clone());
            false
        }
        old_method::SUBSCRIBE => settings.borrow_mut().uris.insert(uri.to_owned()),
        old_method::UNSUBSCRIBE => settings.borrow_mut().uris.remove(uri),
        _ => false,
    };
    if has_changed { follow(session).await } else { Ok(()) }
}

/// Sees to it that the client hears of changes, also after the server restarts.
pub(super) async fn follow(session: &Session) -> Result<(), Value> {
    let mut follower = session.follower.lock().await;
    let (upstream, outlet) = (Rc::clone(&session.upstream), session.owner.outlet.clone());
    let era = upstream.connect().await?.era();
    let uris = upstream.settings.borrow().uris.clone();
    if era == Era::Legacy {
        // Its notifications pass through as they are. It only has to be running.
        *follower = (!uris.is_empty()).then(|| {
            Task::spawn(async move {
                loop {
                    match upstream.connect().await {
                        Ok(connection) => connection.closed.wait().await,
                        Err(_) => sleep(MAX_PAUSE).await,
                    }
                }
            })
        });
        return Ok(());
    }
    // A filter is fixed, so a new subscription opens before the old one is dropped.
    let mut subscription = Subscription::open(&upstream, &Filter::of_session(uris)).await?;
    *follower = Some(Task::spawn(async move {
        loop {
            let mut change = subscription.next().await;
            if let Some(params) = change.get_mut("params") {
                remove_meta(params, &[meta::SUBSCRIPTION_ID]);
            }
            let _ = outlet.try_send(change);
        }
    }));
    Ok(())
}
