//! Runs the commands of a step, and words the failure of one.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::{Mutex, MutexGuard};

use super::{Network, Request};
use crate::finding::{Finding, Redactor, printable, shorten};
use crate::process::{self, Launch, describe_exit};

const LOG_LINES: usize = 25;

/// A step that did not succeed.
#[derive(Clone, Debug, Default, thiserror::Error)]
pub(super) struct Failure {
    pub(super) step: String,
    /// The command as it is shown, and where it ran.
    pub(super) command: String,
    pub(super) folder: PathBuf,
    pub(super) cause: String,
    /// False if the command never ran, or was stopped at the deadline.
    pub(super) has_ended: bool,
    pub(super) log: String,
    pub(super) remedy: String,
}

/// The last lines of `log`, as a quotation.
fn tail(log: &str) -> Vec<String> {
    let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(LOG_LINES)..].iter().map(|line| format!("  | {}", shorten(line, 300))).collect()
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "the step \"{}\" failed: {}", self.step, self.cause)?;
        for line in tail(&self.log) {
            writeln!(formatter, "{line}")?;
        }
        formatter.write_str(&self.remedy)
    }
}

pub(super) struct Steps<'a> {
    progress: &'a (dyn Fn(&str) + Sync),
    /// In front of each line of progress.
    label: String,
    /// One for each package.
    redactors: Vec<Redactor>,
    /// The limit on each command.
    pub(super) deadline: Duration,
    network: Option<&'a Network>,
    turn: &'a Mutex<()>,
}

impl<'a> Steps<'a> {
    pub(super) fn new(request: &'a Request, label: String, redactors: Vec<Redactor>, turn: &'a Mutex<()>) -> Self {
        let network = request.network.as_ref();
        Self { progress: request.progress, label, redactors, deadline: request.step_timeout, network, turn }
    }

    pub(super) fn mask(&self, text: &str) -> String {
        self.redactors.iter().fold(text.to_owned(), |text, redactor| redactor.mask(&text))
    }

    pub(super) fn scrub(&self, text: &str) -> String {
        printable(&self.mask(text))
    }

    pub(super) fn redact(&self, finding: Finding) -> Finding {
        self.redactors.iter().fold(finding, Finding::redacted)
    }

    pub(super) fn announce(&self, step: &str) {
        (self.progress)(&format!("{}{}", self.label, self.scrub(step)));
    }

    /// A program's output is for the person at the terminal, and is kept out of reports.
    pub(super) fn quote(&self, log: &str) {
        tail(&self.mask(log)).iter().for_each(|line| self.announce(line));
    }

    pub(super) fn is_offline(&self) -> bool {
        self.network.is_some()
    }

    /// Jobs take turns at what they cannot share: a port, or the service behind `--reset`.
    pub(super) async fn turn(&self, is_needed: bool) -> Option<MutexGuard<'a, ()>> {
        if is_needed { Some(self.turn.lock().await) } else { None }
    }

    /// Runs a command that may need the network, which it gets even under `--offline`.
    pub(super) async fn run(&self, step: &str, command: &Launch, remedy: &str) -> Result<(), Failure> {
        let shown = shown(command);
        self.announce(&format!("{step}: {shown}"));
        let finished = match self.network {
            Some(network) => network.run(command, self.deadline).await,
            None => process::run(command, self.deadline).await.map_err(Into::into),
        };
        let has_ended = finished.as_ref().is_ok_and(|finished| finished.status.is_some());
        let (cause, log) = match finished {
            Ok(finished) if finished.status.is_some_and(|status| status.success()) => return Ok(()),
            Ok(finished) if has_ended => (format!("`{shown}` {}", describe_exit(finished.status)), finished.output),
            Ok(finished) => {
                let limit = humantime::format_duration(self.deadline);
                (format!("`{shown}` did not end within {limit} (see --step-timeout)"), finished.output)
            }
            Err(error) => (format!("{error:#}"), String::new()),
        };
        Err(Failure {
            step: step.to_owned(),
            command: shown,
            folder: command.cwd.clone().unwrap_or_default(),
            cause,
            has_ended,
            log: self.mask(&log),
            remedy: remedy.to_owned(),
        })
    }
}

/// A command that the user gave is shown as they gave it.
fn shown(command: &Launch) -> String {
    command.script().map_or_else(|| command.command_line(), str::to_owned)
}
