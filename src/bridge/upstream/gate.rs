//! Which calls may run at the same time.
//!
//! A legacy server's question or log line names no call. So a call that could receive one runs alone.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedRwLockReadGuard, OwnedRwLockWriteGuard};
use tokio::time::{sleep, timeout};

use super::Connection;
use crate::bridge::translate::{Era, Profile, requests};
use crate::protocol::json::members;
use crate::protocol::{Call, method};

/// How long a parked call waits for the gate before it checks that the server can still work without its answer.
const BEFORE_DEADLOCK_CHECK: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// It cannot be asked anything, or its messages are told apart by other means. It ignores the gate.
    Aside,
    /// Its client can answer nothing and wants no logs, so it runs beside others like it.
    Shared,
    /// It runs alone, so whatever the server says is about it.
    Alone,
    /// It waits for its client's answer, and has given the gate up.
    Parked,
    /// It stays open to carry changes, and is about nothing else.
    Listening,
}

/// A call's hold on the gate.
#[derive(Default)]
pub(super) struct Turn {
    _shared: Option<OwnedRwLockReadGuard<()>>,
    _alone: Option<OwnedRwLockWriteGuard<()>>,
}

pub(super) fn standing(connection: &Connection, call: &Call, profile: &Profile) -> Standing {
    let is_modern = connection.era() == Era::Modern;
    if !requests::may_ask(&call.method) || connection.outlet.is_some() || (is_modern && connection.is_http()) {
        return Standing::Aside;
    }
    let mut offered = members(&connection.connector.offered);
    let may_be_asked = !is_modern && offered.any(|(capability, _)| profile.capabilities[capability].is_object());
    if may_be_asked || profile.log_level.is_some() { Standing::Alone } else { Standing::Shared }
}

pub(super) async fn take_turn(connection: &Connection, standing: Standing) -> Turn {
    let gate = Arc::clone(&connection.gate);
    match standing {
        Standing::Alone => Turn { _shared: None, _alone: Some(gate.write_owned().await) },
        Standing::Shared => Turn { _shared: Some(gate.read_owned().await), _alone: None },
        _ => Turn::default(),
    }
}

/// A server that does one thing at a time cannot finish the call that holds the gate until the parked one has its
/// answer. Then, and only then, the parked call goes on without its turn.
pub(super) async fn take_turn_back(connection: &Rc<Connection>) -> Turn {
    let stuck = async {
        loop {
            sleep(BEFORE_DEADLOCK_CHECK).await;
            if timeout(BEFORE_DEADLOCK_CHECK, connection.request(&Call::bare(method::PING))).await.is_err() {
                return;
            }
        }
    };
    tokio::select! {
        turn = take_turn(connection, Standing::Alone) => turn,
        () = stuck => Turn::default(),
    }
}
