//! One process, or one pool of HTTP connections, behind a single interface.

use std::time::{Duration, Instant};

use futures_util::future::join_all;

use super::answerer::Answerer;
use super::events::{EventStream, SseLink};
use super::http::HttpLink;
use super::stdio::StdioLink;
use super::{Target, Timeouts};
use crate::transcript::{Exchange, Headers, Loss, Reply, Sent};

/// When to stop waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Until {
    /// The response. On stdio, a message that is owed none is not waited for.
    Response,
    /// The response and then, briefly, the end of its stream.
    StreamEnd,
    /// The first message of a subscription, which stays open for [`Connection::catch_up`].
    FirstMessage,
    /// The HTTP status and headers; a stream stays open for [`Connection::catch_up`].
    Head,
}

/// How a connection ended. Only stdio has anything to tell.
#[derive(Debug, Default)]
pub(crate) struct Closed {
    /// Whether a running server exited soon after its input closed; `None` if that was not tried.
    pub(crate) exited_on_eof: Option<bool>,
    /// What it wrote to stdout after the last wait.
    pub(crate) last_words: Reply,
    /// The end of its stderr, unredacted.
    pub(crate) stderr: String,
}

enum Link {
    Stdio(Box<StdioLink>),
    Http(Box<HttpLink>),
    Sse(Box<SseLink>),
}

pub(crate) struct Connection {
    link: Link,
    timeouts: Timeouts,
    next_id: u64,
    has_answered: bool,
}

impl Connection {
    /// Starts a stdio server, or prepares for HTTP without connecting yet.
    pub(crate) fn open(target: &Target, timeouts: Timeouts) -> Result<Self, Loss> {
        let link = match target {
            Target::Stdio(launch) => Link::Stdio(Box::new(StdioLink::start(launch)?)),
            Target::Http(endpoint) if endpoint.is_sse => Link::Sse(Box::new(SseLink::new(endpoint))),
            Target::Http(endpoint) => Link::Http(Box::new(HttpLink::new(endpoint)?)),
        };
        Ok(Self { link, timeouts, next_id: 1, has_answered: false })
    }

    /// From now on, header names go out in lower case instead of Title-Case.
    pub(crate) fn lower_header_names(&mut self) -> Result<(), Loss> {
        match &mut self.link {
            Link::Stdio(_) | Link::Sse(_) => Ok(()),
            Link::Http(link) => link.lower_header_names(),
        }
    }

    pub(crate) async fn send(&mut self, sent: Sent, until: Until) -> Exchange {
        let timeout = if self.has_answered { self.timeouts.each } else { self.timeouts.first };
        self.send_within(sent, until, timeout).await
    }

    pub(crate) async fn send_within(&mut self, sent: Sent, until: Until, timeout: Duration) -> Exchange {
        let mut sent = self.number(sent);
        let started = Instant::now();
        let mut reply = match &mut self.link {
            Link::Http(link) => link.send(&sent, until, timeout).await,
            Link::Sse(link) => link.send(&sent, timeout).await,
            Link::Stdio(link) => {
                sent.headers = Headers::default();
                link.send(&sent, until, timeout, self.timeouts.each).await
            }
        };
        reply.elapsed = started.elapsed();
        self.has_answered |= reply.status.is_some() || reply.response().is_some();
        Exchange { sent, reply, ..Exchange::default() }
    }

    /// Sends all the requests at once over HTTP, and one after another on stdio.
    pub(crate) async fn send_together(&mut self, requests: Vec<Sent>) -> Vec<Exchange> {
        let requests: Vec<_> = requests.into_iter().map(|sent| self.number(sent)).collect();
        if let Link::Http(link) = &self.link {
            let timeout = self.timeouts.each;
            let exchanges = requests.into_iter().map(|sent| async move {
                let (reply, _) = link.exchange(&sent, Until::Response, timeout).await;
                Exchange { sent, reply, ..Exchange::default() }
            });
            return join_all(exchanges).await;
        }
        let mut exchanges = Vec::new();
        for sent in requests {
            exchanges.push(self.send(sent, Until::Response).await);
        }
        exchanges
    }

    /// Adds to `open` what has arrived on its stream since. If nothing has, waits up to `patience`.
    pub(crate) async fn catch_up(&mut self, open: &mut Exchange, patience: Duration) {
        match &mut self.link {
            Link::Stdio(link) => link.catch_up(open, patience).await,
            Link::Http(link) => link.catch_up(open, patience).await,
            Link::Sse(_) => {}
        }
    }

    pub(super) fn answerer(&self) -> &Answerer {
        match &self.link {
            Link::Stdio(link) => &link.answerer,
            Link::Http(link) => &link.answerer,
            Link::Sse(link) => &link.answerer,
        }
    }

    /// The stream that `get` opens over Streamable HTTP, if the server offers one.
    pub(super) async fn open_stream(&self, get: Sent) -> Option<EventStream> {
        let Link::Http(link) = &self.link else { return None };
        let opening = EventStream::open(&link.endpoint, get, link.answerer.clone());
        tokio::time::timeout(self.timeouts.each, opening).await.ok()?.ok()
    }

    /// Closes every open HTTP stream, which cancels its request.
    pub(crate) fn hang_up(&mut self) {
        if let Link::Http(link) = &mut self.link {
            link.hang_up();
        }
    }

    /// Leaves a slow stdio server alone. A prod is a request too, and can pin the connection to an era.
    pub(super) fn never_nudge(&mut self) {
        if let Link::Stdio(link) = &mut self.link {
            link.may_nudge = false;
        }
    }

    /// Whether a stdio server has had to be prodded before its first answer, and so is no longer untouched.
    pub(crate) fn was_nudged(&self) -> bool {
        matches!(&self.link, Link::Stdio(link) if link.was_nudged())
    }

    /// Closes a stdio server's input, gives it `patience` to exit, and then stops it.
    pub(crate) async fn close(self, patience: Duration) -> Closed {
        match self.link {
            Link::Stdio(link) => link.close(patience).await,
            Link::Http(_) | Link::Sse(_) => Closed::default(),
        }
    }

    fn number(&mut self, sent: Sent) -> Sent {
        self.next_id += 1;
        sent.numbered(self.next_id - 1)
    }
}
