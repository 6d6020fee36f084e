//! Judges a client: serves it a correct 2026-07-28 server, records what it sends, and grades that.
//!
//! `offer` is what the server lists, `server` answers, and `rules` judge; all three are pure.
//! `serve` owns the sockets, pipes and the client's process.

mod judge;
mod offer;
mod recorder;
pub(crate) mod rules;
mod scenario;
pub(crate) mod serve;
mod server;
mod summary;
#[cfg(test)]
mod tests;

pub(crate) use recorder::Recorder;
pub(crate) use scenario::Scenario;
pub(crate) use summary::{Ending, Grade};
