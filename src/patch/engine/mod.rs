//! Runs the languages over a workspace, and decides what follows from the sites that they report.

mod filter;
mod gather;
mod generated;
mod identity;
mod links;
mod merge;
mod plan;
mod seal;
mod settle;
#[cfg(test)]
mod tests;
mod unread;

pub(crate) use filter::Filter;
pub(crate) use identity::start_command;
pub(crate) use plan::{Plan, Request, plan};
