//! `bridge` and `audit`, in front of a mock that journals what really happened, and of the real SDKs.

mod access;
mod advice;
mod audit;
mod harness;
mod lifecycle;
mod messages;
mod old_clients;
mod questions;
mod replicas;
mod sdks;
mod tokens;
mod wire;
