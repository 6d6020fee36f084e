//! Drives the server with a model client, which is correct until a test plants one fault in it.

mod faults;
mod model;
mod near_misses;
mod robustness;
