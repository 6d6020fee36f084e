//! The calls that the user gave: in order on one connection, and then apart.

use serde_json::{Value, json};

use super::{Flow, Runner};
use crate::analyze::probe::step;
use crate::finding::shared_rules::EXPLICIT_STATE_HANDLES;
use crate::protocol::{Call, answers, meta};
use crate::transcript::{Exchange, Sent};

const MAX_ROUNDS: usize = 4;
/// Each call that is split off costs a stdio server a restart.
const MAX_SPLIT_CALLS: usize = 8;

impl Runner<'_> {
    pub(super) async fn make_given_calls(&mut self) -> Flow {
        for call in self.seen.calls.clone() {
            self.warm_up().await?;
            let mut asked = self.send(step::GIVEN_CALL, self.tracked(&call)).await?.input_required().cloned();
            for _ in 0..MAX_ROUNDS {
                let Some(input) = asked.take() else { break };
                asked = self.retry(&call.retry(&input, answers::input_responses(&input))).await?;
            }
        }
        if self.seen.calls.is_empty() { Ok(()) } else { self.list_again(step::LISTING_AFTER_CALLS).await }
    }

    /// Over HTTP a retry goes on a new connection. A new stdio process may rightly refuse another's state.
    async fn retry(&mut self, call: &Call) -> Flow<Option<Value>> {
        let usual = if self.seen.is_http() { self.set_aside().await } else { None };
        let asked = self.send(step::RETRY, self.tracked(call)).await?.input_required().cloned();
        if usual.is_some() {
            self.connection = usual;
        }
        Ok(asked)
    }

    fn tracked(&self, call: &Call) -> Sent {
        let token = format!("progress-{}", self.seen.transcript.exchanges.len());
        self.seen.capable(call).with_meta(meta::PROGRESS_TOKEN, json!(token))
    }

    /// Repeats the calls with a connection each. If one then fails, repeats them together again, since
    /// a call may simply not work twice.
    pub(super) async fn split_calls(&mut self) -> Flow {
        let calls: Vec<_> = self.seen.calls.iter().take(MAX_SPLIT_CALLS).cloned().collect();
        if calls.len() < 2 || !self.options.selection.includes(&EXPLICIT_STATE_HANDLES) {
            return Ok(());
        }
        let worked: Vec<_> = self.seen.transcript.labelled(step::GIVEN_CALL).map(Exchange::succeeded).collect();
        let mut broke = false;
        for (call, worked) in calls.iter().zip(worked) {
            self.disconnect().await;
            broke |= !self.send(step::SPLIT_CALL, self.seen.capable(call)).await?.succeeded() && worked;
        }
        if broke {
            self.disconnect().await;
            for call in &calls {
                self.send(step::JOINED_CALL, self.seen.capable(call)).await?;
            }
        }
        Ok(())
    }
}
