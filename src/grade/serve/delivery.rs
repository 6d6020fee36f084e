//! Puts an answer into HTTP: as JSON when it is ready, and as an event stream when it takes time.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::Session;
use crate::grade::server::{Answer, Delivery};
use crate::listener::reply::{self, Reply};

/// Long enough for the start of the stream to be flushed, so that the client sees it break.
const BEFORE_CUT: Duration = Duration::from_millis(50);

pub(super) fn deliver(answer: Answer, index: usize, session: Arc<Session>) -> Reply {
    match (answer.delivery, &answer.response) {
        (Delivery::AtOnce, Some(response)) => reply::json(answer.status, response.to_string()),
        (Delivery::AtOnce, None) => reply::empty(answer.status),
        _ => event_stream(answer, InFlight { index, session }),
    }
}

/// Ends a request's flight when dropped, whether it was answered or the client hung up.
struct InFlight {
    index: usize,
    session: Arc<Session>,
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.session.recorder().close(self.index);
    }
}

fn event_stream(answer: Answer, flight: InFlight) -> Reply {
    let Answer { notifications, response, delivery, .. } = answer;
    let opening = format!(": a comment, which clients must skip\n\n{}", events(&notifications));
    let closing = async move {
        let _flight = flight;
        match delivery {
            Delivery::AtOnce => {}
            Delivery::After(delay) => tokio::time::sleep(delay).await,
            Delivery::AtShutdown => std::future::pending().await,
            Delivery::Cut => {
                tokio::time::sleep(BEFORE_CUT).await;
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
        }
        Ok(format!(":\n{}", events(response.as_slice())))
    };
    reply::event_stream(stream::iter([Ok(opening)]).chain(stream::once(closing)))
}

fn events(messages: &[Value]) -> String {
    messages.iter().map(reply::event).collect()
}
