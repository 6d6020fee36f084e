//! A visit as a 2025 client, which is the only way to learn whether old clients are served.

use std::time::Duration;

use super::{Flow, Runner};
use crate::analyze::probe::step;
use crate::protocol::{Call, List, answers};
use crate::transcript::{Exchange, Loss, Sent, Verb};
use crate::transport::{Pager, Session, Until};

/// Some servers hold back the head of an idle stream, and nothing depends on this one.
const STREAM_HEAD: Duration = Duration::from_millis(500);

impl Runner<'_> {
    pub(super) async fn visit_as_old_client(&mut self) -> Flow {
        self.disconnect().await;
        // Declaring everything invites the requests that show roots and sampling in use.
        let initialize = self.exchange(Sent::initialize(&answers::all_capabilities()), Until::Response).await;
        let Some(session) = Session::opened_by(self.record(step::INITIALIZE, initialize.clone(), |_| false).await?)
        else {
            return Ok(());
        };
        let outcome = self.use_session(&session).await;
        self.end_session(&initialize).await;
        outcome
    }

    async fn use_session(&mut self, session: &Session) -> Flow {
        let mut stream = None;
        if let Some((get, (number, connection))) = session.bodiless(Verb::Get).zip(self.connection.as_mut()) {
            stream =
                Some(Exchange { connection: *number, ..connection.send_within(get, Until::Head, STREAM_HEAD).await });
        }
        self.glance(step::LEGACY, session.initialized()).await?;
        if let Some(refused) = self.seen.refused_list().map(|page| Sent::modern(&Call::bare(page.method()))) {
            self.glance(step::AFTER_INITIALIZE, refused.clone()).await?;
            self.glance(step::AFTER_INITIALIZE, session.request(&Call::bare(refused.method()))).await?;
        }
        let mut pager = Pager::new(List::Tools, self.options.max_pages);
        let mut next = Some(pager.first());
        while let Some(call) = next {
            let page = self.glance(step::LEGACY_LISTING, session.request(&call)).await?;
            next = page.and_then(|page| pager.after(page).ok().flatten());
        }
        if !self.seen.speaks_modern() {
            for call in self.seen.calls.clone() {
                self.glance(step::LEGACY, session.request(&call)).await?;
            }
        }
        if let Some((mut stream, (_, connection))) = stream.zip(self.connection.as_mut()) {
            connection.catch_up(&mut stream, Duration::ZERO).await;
            self.record(step::LEGACY, stream, |_| true).await?;
        }
        Ok(())
    }

    /// The era is settled by now, so a loss here costs only the rules that read this answer.
    async fn glance(&mut self, label: &'static str, sent: Sent) -> Flow<Option<&Exchange>> {
        if self.connection.is_none() {
            return Ok(None);
        }
        let exchange = self.exchange(sent, Until::Response).await;
        let has_hung = matches!(exchange.reply.loss(), Some(Loss::Timeout(_)));
        if has_hung {
            self.stop(Duration::ZERO).await;
        }
        self.record(label, exchange, |_| true).await.map(Some)
    }

    /// Leaves no session behind on the server.
    pub(super) async fn end_session(&mut self, initialize: &Exchange) {
        if let Some(delete) = Session::opened_by(initialize).and_then(|session| session.bodiless(Verb::Delete)) {
            self.exchange(delete, Until::Head).await;
        }
        self.disconnect().await;
    }
}
