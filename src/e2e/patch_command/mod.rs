//! What `patch` does whatever the language: finding files, showing the diff, writing it.

mod error_codes;
mod monorepo;
mod unread;
mod walking;
mod writing;

/// A server with no SDK that needs exactly one edit.
const OLD: &str = "def answer(method):\n    if method == \"resources/read\":\n        return {\"code\": -32002, \"message\": \"Resource not found\"}\n";

fn new() -> String {
    OLD.replace("32002", "32602")
}
