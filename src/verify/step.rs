//! Runs the commands of a step, and words the failure of one.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::finding::{Redactor, shorten};
use crate::process::{self, Launch, describe_exit};

const LOG_LINES: usize = 25;

/// A step that leaves the run without a verdict.
#[derive(Debug, thiserror::Error)]
pub(super) struct Failure {
    pub(super) step: String,
    pub(super) cause: String,
    pub(super) log: String,
    pub(super) remedy: String,
}

impl Failure {
    /// The lines of the log that report an error and are not in `earlier`'s, whatever their line numbers.
    pub(super) fn errors_beyond(&self, earlier: &Self) -> Vec<&str> {
        let mut known = BTreeMap::<_, usize>::new();
        error_lines(&earlier.log).for_each(|(kind, _)| *known.entry(kind).or_default() += 1);
        let is_new =
            |(kind, _): &(String, &str)| known.get_mut(kind).filter(|left| **left > 0).map(|left| *left -= 1).is_none();
        error_lines(&self.log).filter(is_new).map(|(_, line)| line).collect()
    }
}

/// Each diagnostic of `tsc` or `go`, with what identifies it across a rewrite: its file, and its code or text.
fn error_lines(log: &str) -> impl Iterator<Item = (String, &str)> {
    log.lines().filter_map(|line| {
        if let Some((place, rest)) = line.split_once("error TS") {
            // The text names the SDK's types, which the migration renames.
            return Some((format!("{} {}", place.split(['(', ':']).next()?, rest.split(':').next()?), line));
        }
        line.contains(".go:").then(|| (line.replace(|c: char| c.is_ascii_digit(), ""), line))
    })
}

/// The last lines of `log`.
pub(super) fn tail(log: &str) -> Vec<&str> {
    let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(LOG_LINES)..].to_vec()
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "the step \"{}\" failed: {}", self.step, self.cause)?;
        for line in tail(&self.log) {
            writeln!(formatter, "  | {}", shorten(line, 300))?;
        }
        formatter.write_str(&self.remedy)
    }
}

pub(super) struct Steps<'a> {
    pub(super) progress: &'a dyn Fn(&str),
    pub(super) redactor: Redactor,
    /// The limit on each command.
    pub(super) deadline: Duration,
}

impl Steps<'_> {
    pub(super) fn announce(&self, step: &str) {
        (self.progress)(&self.redactor.scrub(step));
    }

    /// Runs `commands` in order, up to the first that fails.
    pub(super) async fn run(&self, step: &str, commands: &[Launch], remedy: &str) -> Result<(), Failure> {
        for command in commands {
            let shown = shown(command);
            self.announce(&format!("{step}: {shown}"));
            let (cause, log) = match process::run(command, self.deadline).await {
                Ok(finished) if finished.status.is_some_and(|status| status.success()) => continue,
                Ok(finished) if finished.status.is_none() => {
                    let limit = humantime::format_duration(self.deadline);
                    (format!("`{shown}` did not end within {limit} (see --step-timeout)"), finished.output)
                }
                Ok(finished) => (format!("`{shown}` {}", describe_exit(finished.status)), finished.output),
                Err(error) => (error.to_string(), String::new()),
            };
            return Err(Failure {
                step: step.to_owned(),
                cause,
                log: self.redactor.mask(&log),
                remedy: remedy.to_owned(),
            });
        }
        Ok(())
    }
}

/// A command that the user gave is shown as they gave it.
fn shown(command: &Launch) -> String {
    match command.args.as_slice() {
        [flag, script] if command.program == "sh" && flag == "-c" => script.clone(),
        _ => command.command_line(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_that_only_moved_is_not_new() {
        let failure =
            |log: &str| Failure { step: String::new(), cause: String::new(), log: log.into(), remedy: String::new() };
        let before = failure("a.ts(3,1): error TS2322: 'McpError' is wrong\n./x.go:4:2: undefined: y");
        let after = failure(
            "a.ts(9,1): error TS2322: 'ProtocolError' is wrong\na.ts(12,1): error TS2322: more\n./x.go:8:2: undefined: y",
        );
        assert_eq!(after.errors_beyond(&before), ["a.ts(12,1): error TS2322: more"]);
    }
}
