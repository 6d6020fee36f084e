//! Turns a workspace into a plan: the edits that migrate it, and the work that is left for a person.
//!
//! Each language finds units and reports their sites to a [`Draft`]. The engine decides what follows from them.

mod engine;
mod error_codes;
mod facts;
mod go;
mod handwritten;
#[cfg(test)]
mod harness;
mod model;
mod other_sdks;
mod python;
mod surroundings;
mod typescript;
mod unknown_sdks;

pub(crate) use engine::{Filter, Plan, Request, plan, start_command};
pub(crate) use model::{Decision, Ecosystem, Options, Package, Status, rules};
