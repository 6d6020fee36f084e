//! Moves MCP servers to protocol revision 2026-07-28.
//!
//! The command line is the interface; the library exposes only its entry point.

mod analyze;
mod bridge;
mod catalog;
mod cli;
mod config;
mod edit;
mod finding;
mod grade;
mod lang;
mod listener;
mod manifest;
mod patch;
mod planning;
mod process;
mod protocol;
mod report;
mod snapshot;
mod syntax;
mod transcript;
mod transport;
mod verify;
mod workspace;

/// Runs `mcp-migrate` on this process's arguments, and returns its exit code.
pub fn run() -> std::process::ExitCode {
    if cfg!(windows) {
        // The limits on nesting assume the 8 MB of stack that Unix gives the main thread, where Windows gives it 1 MB.
        if let Ok(thread) = std::thread::Builder::new().stack_size(8 << 20).spawn(cli::run) {
            return thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    }
    cli::run()
}
