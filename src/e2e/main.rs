//! Tests of the built binary, as a user runs it.

// A failed `unwrap` in a test's helper is a failed test.
#![allow(clippy::unwrap_used)]

mod added_http;
mod analyze;
mod authorization;
mod bridge;
mod entry_points;
mod go;
mod grade_client;
mod layering;
mod package_managers;
mod patch_command;
mod python;
mod reporting;
mod stored_formats;
mod support;
mod typescript_api;
mod typescript_clients;
mod typescript_routes;
mod verify;
mod worked_examples;
