//! Puts an answer into HTTP: as JSON when it is ready, and as an event stream when it takes time.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Bytes, Frame};
use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue};
use hyper::{Response, StatusCode};
use serde_json::Value;

use super::Session;
use crate::grade::server::{Answer, Delivery};
use crate::protocol::header;

/// Long enough for the start of the stream to be flushed, so that the client sees it break.
const BEFORE_CUT: Duration = Duration::from_millis(50);

pub(super) type Reply = Response<UnsyncBoxBody<Bytes, io::Error>>;

pub(super) fn empty(status: u16) -> Reply {
    let mut reply = Reply::default();
    *reply.status_mut() = StatusCode::from_u16(status).unwrap_or_default();
    if reply.status() == StatusCode::METHOD_NOT_ALLOWED {
        reply.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
    }
    reply
}

pub(super) fn json(status: u16, text: String) -> Reply {
    let mut reply = empty(status).map(|_| Full::from(text).map_err(io::Error::other).boxed_unsync());
    reply.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(header::JSON));
    reply
}

pub(super) fn deliver(answer: Answer, index: usize, session: Arc<Session>) -> Reply {
    match (answer.delivery, &answer.response) {
        (Delivery::AtOnce, Some(response)) => json(answer.status, response.to_string()),
        (Delivery::AtOnce, None) => empty(answer.status),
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
    let chunks = stream::iter([Ok(opening)]).chain(stream::once(closing));
    let mut reply =
        Response::new(StreamBody::new(chunks.map(|chunk| chunk.map(Bytes::from).map(Frame::data))).boxed_unsync());
    reply.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(header::EVENT_STREAM));
    reply.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    reply
}

fn events(messages: &[Value]) -> String {
    messages.iter().map(|message| format!("event: message\ndata: {message}\n\n")).collect()
}
