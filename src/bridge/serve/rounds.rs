//! A round is one `input_required` result and the retry that answers it. This makes sure that it is acted on once.
//!
//! A retry claims the round in the store. A worker, in whichever replica, acts on the answers and records the outcome.
//! Every retry of the round, first or duplicate, only waits for that record.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout};

use super::conversation::Audience;
use super::state::{Binding, LIFETIME, Next, Seals, Ticket};
use crate::bridge::seal::{Sealer, random_hex, sha256_hex};
use crate::bridge::store::Store;
use crate::bridge::store::rounds::Status;
use crate::bridge::translate::{Outcome, Profile, internal_error, lost};
use crate::bridge::{Log, now};

/// How often workers and waiters show that they are there.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// How often to look for what another replica has written.
const POLL: Duration = Duration::from_millis(100);
/// A worker that shows no life for this long has died with its replica.
const SILENCE_OF_THE_DEAD: Duration = Duration::from_secs(6);
/// After this many heartbeats with no waiter, the call is cancelled. A client whose stream broke is back by then.
const BEATS_WITHOUT_WAITER: u32 = 4;

/// What a retry brought.
#[derive(Serialize, Deserialize)]
pub(super) struct Answers {
    pub(super) profile: Profile,
    pub(super) responses: Value,
}

/// This replica's view of a round, shared by its worker and its waiters.
pub(super) struct Round {
    id: String,
    sealer: Sealer,
    /// Whether this replica does the work, and so need not poll for its outcome.
    pub(super) is_here: Cell<bool>,
    pub(super) answered: Notify,
    pub(super) audience: RefCell<Weak<Audience>>,
    outcome: watch::Sender<Option<Outcome>>,
}

pub(in crate::bridge) struct Rounds {
    store: Rc<Store>,
    pub(super) seals: Seals,
    replica: String,
    answer_within: Duration,
    known: RefCell<HashMap<String, Weak<Round>>>,
    has_grown: Cell<bool>,
    log: Log,
}

impl Rounds {
    pub(in crate::bridge) async fn new(store: Rc<Store>, answer_within: Duration, log: Log) -> anyhow::Result<Self> {
        Ok(Self {
            seals: Seals(Sealer::new(&store.key().await?)),
            store,
            replica: random_hex::<8>(),
            answer_within,
            known: RefCell::default(),
            has_grown: Cell::new(true),
            log,
        })
    }

    /// Starts a round, and returns `asking`, an `input_required` result, with its state.
    pub(super) async fn open(
        &self,
        binding: &Binding,
        mut asking: Value,
        next: Next,
    ) -> Result<(Rc<Round>, Value), Value> {
        let is_parked = matches!(next, Next::Resume);
        let answer_by = now() + self.answer_within.as_secs() + 1;
        let ticket = Ticket { secret: random_hex::<16>(), answer_by, next };
        let round = self.round(&ticket);
        round.is_here.set(is_parked);
        let owner = if is_parked { self.replica.as_str() } else { "" };
        let added = self.store.add_round(&round.id, owner, answer_by + LIFETIME, round.sealer.seal(&asking, "")).await;
        added.map_err(|error| self.failure(&error))?;
        self.has_grown.set(true);
        asking["requestState"] = json!(self.seals.state(&ticket, binding));
        Ok((round, asking))
    }

    pub(super) fn round(&self, ticket: &Ticket) -> Rc<Round> {
        let id = sha256_hex(&format!("id {}", ticket.secret));
        let mut known = self.known.borrow_mut();
        if let Some(round) = known.get(&id).and_then(Weak::upgrade) {
            return round;
        }
        let round = Rc::new(Round {
            id: id.clone(),
            sealer: Sealer::new(&ticket.secret),
            is_here: Cell::new(false),
            answered: Notify::new(),
            audience: RefCell::default(),
            outcome: watch::Sender::default(),
        });
        known.insert(id, Rc::downgrade(&round));
        round
    }

    /// The `input_required` result of a round that no retry has claimed yet.
    pub(super) async fn still_asking(&self, round: &Round) -> Result<Option<Value>, Value> {
        let stored = self.store.round(&round.id).await.map_err(|error| self.failure(&error))?;
        Ok(stored
            .filter(|stored| stored.status == Status::Waiting)
            .and_then(|stored| round.sealer.open(&stored.body, "")))
    }

    /// Whether this retry was the first.
    pub(super) async fn claim(&self, round: &Round, answers: &Answers) -> Result<bool, Value> {
        let body = round.sealer.seal(answers, "");
        self.store
            .advance(&round.id, Status::Waiting, Status::Claimed, body)
            .await
            .map_err(|error| self.failure(&error))
    }

    /// What the retry that claimed the round brought, if one has.
    pub(super) async fn answers(&self, round: &Round) -> Option<Answers> {
        let stored = self.store.round(&round.id).await.inspect_err(|error| drop(self.failure(error))).ok()??;
        if stored.status == Status::Claimed { round.sealer.open(&stored.body, "") } else { None }
    }

    /// Ends a round with `error`, unless a retry has claimed it.
    pub(super) async fn give_up(&self, round: &Round, error: Value) {
        let body = round.sealer.seal(&Outcome::Err(error), "");
        if let Err(error) = self.store.advance(&round.id, Status::Waiting, Status::Recorded, body).await {
            self.failure(&error);
        }
    }

    /// Does the `work` of a claimed round for as long as any retry waits for it, and records its outcome.
    pub(super) async fn work_on(&self, round: &Round, work: impl Future<Output = Outcome>) {
        let abandoned = async {
            let (mut seen, mut unchanged) = (0, 0);
            while unchanged < BEATS_WITHOUT_WAITER {
                sleep(HEARTBEAT).await;
                // While the store is down, nobody can show that they wait.
                let Ok(awaited) = self.store.note_work(&round.id).await else { continue };
                unchanged = if awaited == seen { unchanged + 1 } else { 0 };
                seen = awaited;
            }
        };
        let outcome = tokio::select! {
            outcome = work => outcome,
            () = abandoned => Err(lost("its client cancelled it")),
        };
        self.record(round, outcome).await;
    }

    pub(super) async fn record(&self, round: &Round, outcome: Outcome) {
        if let Err(error) = self.store.record(&round.id, round.sealer.seal(&outcome, "")).await {
            self.failure(&error);
        }
        self.has_grown.set(true);
        round.outcome.send_replace(Some(outcome));
    }

    /// Waits for the outcome of a round that has been claimed.
    pub(super) async fn outcome(&self, round: &Round) -> Outcome {
        let mut known_here = round.outcome.subscribe();
        let (mut worked, mut last_life) = (-1, Instant::now());
        loop {
            if round.is_here.get()
                && let Ok(Ok(known)) = timeout(HEARTBEAT, known_here.wait_for(Option::is_some)).await
                && let Some(outcome) = known.clone()
            {
                return outcome;
            }
            let stored = match self.store.note_waiting(&round.id).await {
                Ok(stored) => stored.ok_or_else(|| lost("the bridge no longer has a record of it"))?,
                Err(_) if round.is_here.get() => continue,
                Err(error) => return Err(self.failure(&error)),
            };
            if stored.status == Status::Recorded {
                return round.sealer.open(&stored.body, "").ok_or_else(|| lost("its record is damaged"))?;
            }
            if stored.worked != worked {
                (worked, last_life) = (stored.worked, Instant::now());
            } else if last_life.elapsed() > SILENCE_OF_THE_DEAD {
                let outcome = Err(lost("the bridge that held it has stopped"));
                let body = round.sealer.seal(&outcome, "");
                if !matches!(self.store.advance(&round.id, Status::Claimed, Status::Recorded, body).await, Ok(false)) {
                    return outcome;
                }
            }
            sleep(POLL).await;
        }
    }

    /// Wakes the parked calls whose answers came to another replica, and forgets old rounds. It never returns.
    pub(in crate::bridge) async fn keep_house(&self) {
        let mut last_tidied = Instant::now();
        loop {
            sleep(if self.store.is_durable { POLL } else { HEARTBEAT }).await;
            self.known.borrow_mut().retain(|_, round| round.strong_count() > 0);
            let has_rounds = !self.known.borrow().is_empty();
            if has_rounds && self.store.is_durable {
                for id in self.store.claimed_rounds(&self.replica).await.unwrap_or_default() {
                    if let Some(round) = self.known.borrow().get(&id).and_then(Weak::upgrade) {
                        round.answered.notify_one();
                    }
                }
            }
            if last_tidied.elapsed() >= HEARTBEAT && self.has_grown.take() {
                let _ = self.store.forget_old_rounds(now()).await;
                last_tidied = Instant::now();
            }
        }
    }

    /// The cause goes to the operator. It may name hosts or files, which are not the client's business.
    fn failure(&self, error: &anyhow::Error) -> Value {
        self.log.say(&format!("the store failed: {error:#}"));
        internal_error("The bridge's store failed. The call may have done part of its work.")
    }
}
