//! Keeps users apart: each has an upstream for their 2026-07-28 requests, and each old session has its own.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::Session;
use crate::bridge::access::Principal;
use crate::bridge::translate::{error, own_code};
use crate::bridge::upstream::{Connector, Owner, Upstream};

/// So that one user who signs in cannot take every place.
const MAX_SESSIONS_OF_ONE_USER: usize = 8;

pub(in crate::bridge) struct Pool {
    pub(in crate::bridge) connector: Rc<Connector>,
    limit: usize,
    upstreams: RefCell<HashMap<Principal, Rc<Upstream>>>,
    sessions: RefCell<HashMap<String, Rc<Session>>>,
}

impl Pool {
    pub(in crate::bridge) fn new(connector: Rc<Connector>, limit: usize) -> Self {
        Self { connector, limit, upstreams: RefCell::default(), sessions: RefCell::default() }
    }

    pub(super) fn upstream_of(&self, principal: &Principal) -> Result<Rc<Upstream>, Value> {
        if let Some(upstream) = self.upstreams.borrow().get(principal) {
            upstream.last_used.set(Instant::now());
            return Ok(Rc::clone(upstream));
        }
        if self.is_full() {
            self.end_a_session_of(principal)?;
        }
        let upstream = Upstream::new(Rc::clone(&self.connector), None);
        self.upstreams.borrow_mut().insert(principal.clone(), Rc::clone(&upstream));
        Ok(upstream)
    }

    pub(in crate::bridge) fn open_session(&self, principal: &Principal, owner: Owner) -> Result<Rc<Session>, Value> {
        let own = self.sessions.borrow().values().filter(|session| session.principal == *principal).count();
        if self.is_full() || (principal.name().is_some() && own >= MAX_SESSIONS_OF_ONE_USER) {
            self.end_a_session_of(principal)?;
        }
        let session = Rc::new(Session::new(principal.clone(), Rc::clone(&self.connector), owner));
        self.sessions.borrow_mut().insert(session.id.clone(), Rc::clone(&session));
        Ok(session)
    }

    /// Another user's session is as unknown as one that never was.
    pub(in crate::bridge) fn session(&self, id: &str, principal: &Principal) -> Option<Rc<Session>> {
        let session = self.sessions.borrow().get(id).filter(|session| session.principal == *principal).cloned()?;
        session.upstream.last_used.set(Instant::now());
        Some(session)
    }

    pub(in crate::bridge) fn end_session(&self, session: &Session) {
        self.sessions.borrow_mut().remove(&session.id);
        session.end();
    }

    fn is_full(&self) -> bool {
        self.upstreams.borrow().len() + self.sessions.borrow().len() >= self.limit
    }

    /// Many old clients leave without a word, so the session that has been unused for longest makes room.
    fn end_a_session_of(&self, principal: &Principal) -> Result<(), Value> {
        let sessions = self.sessions.borrow();
        let unused = sessions.values().filter(|session| session.principal == *principal && !is_in_use(session));
        let Some(oldest) = unused.min_by_key(|session| session.upstream.last_used.get()).cloned() else {
            return Err(error(own_code::BUSY, "The bridge has no room for another user or session. Try again later."));
        };
        drop(sessions);
        self.end_session(&oldest);
        Ok(())
    }

    /// Stops the upstreams that nobody has used for `limit`.
    pub(in crate::bridge) fn stop_idle(&self, limit: Duration) {
        let is_idle = |upstream: &Upstream, is_in_use: bool| {
            if is_in_use {
                upstream.last_used.set(Instant::now());
            }
            upstream.last_used.get().elapsed() > limit
        };
        let mut sessions = self.sessions.borrow_mut();
        for (_, session) in sessions.extract_if(|_, session| is_idle(&session.upstream, is_in_use(session))) {
            session.end();
        }
        // Without authorization there is only one upstream, and stopping it would lose its state for little gain.
        let may_stop = |principal: &Principal, upstream: &mut Rc<Upstream>| {
            principal.name().is_some() && is_idle(upstream, is_in_use(upstream))
        };
        for (_, upstream) in self.upstreams.borrow_mut().extract_if(may_stop) {
            upstream.close();
        }
    }
}

/// Every open request, stream and parked call holds a reference, beside the pool's own.
fn is_in_use<T>(entry: &Rc<T>) -> bool {
    Rc::strong_count(entry) > 1
}
