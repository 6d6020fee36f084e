//! The raw side of a run, scrubbed for a person's terminal. None of it goes into a report.

use super::Analysis;
use crate::finding::{Redactor, shorten};
use crate::protocol::header;
use crate::transcript::{Exchange, Headers};

const LOG_LINES: usize = 15;
const LINE_WIDTH: usize = 600;
const MESSAGES_SHOWN: usize = 10;
/// Far more than is shown, so that a secret is never cut before it is recognised.
const SCRUBBED_WIDTH: usize = 16 * 1024;

pub(super) fn last_lines(log: &str, redactor: &Redactor) -> Vec<String> {
    let log = redactor.scrub(&log.replace("\r\n", "\n"));
    let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(LOG_LINES)..].iter().map(|line| shorten(line, LINE_WIDTH)).collect()
}

impl Analysis {
    /// Every exchange, for `--verbose`.
    pub(crate) fn traffic(&self) -> Vec<String> {
        self.transcript.exchanges.iter().chain(&self.asides).flat_map(describe).map(|line| self.fit(&line)).collect()
    }

    /// The first lines on a stdio server's stdout that were not MCP, so that the user can find their source.
    pub(crate) fn stray_output(&self) -> Vec<String> {
        let on_stdout = self.transcript.exchanges.iter().filter(|exchange| exchange.reply.status.is_none());
        on_stdout.flat_map(|exchange| exchange.reply.stray_lines()).take(3).map(|line| self.fit(line)).collect()
    }

    fn fit(&self, line: &str) -> String {
        shorten(&self.redactor.scrub(&shorten(line, SCRUBBED_WIDTH)).replace('\n', " "), LINE_WIDTH)
    }
}

fn describe(Exchange { label, connection, sent, reply }: &Exchange) -> Vec<String> {
    let mut lines = vec![format!("* {label} (connection {connection}, {} ms)", reply.elapsed.as_millis())];
    if !sent.headers.0.is_empty() {
        lines.push(format!("> {}{}", sent.verb.name(), protocol_headers(&sent.headers)));
    }
    lines.extend(Some(sent.text()).filter(|text| !text.is_empty()).map(|text| format!("> {text}")));
    lines.extend(reply.status.map(|status| format!("< HTTP {status}{}", protocol_headers(&reply.headers))));
    lines.extend(reply.messages.iter().take(MESSAGES_SHOWN).map(|message| format!("< {message}")));
    if reply.messages.len() > MESSAGES_SHOWN {
        lines.push(format!("< … and {} more messages", reply.messages.len() - MESSAGES_SHOWN));
    }
    lines.extend(reply.garbage.iter().map(|text| format!("< not JSON-RPC: {text}")));
    lines.extend(reply.end.loss().map(|loss| format!("! {loss}")));
    lines
}

/// Only headers that the protocol defines, since any other may be a cookie or a key.
fn protocol_headers(headers: &Headers) -> String {
    let shown = headers.iter().filter_map(|(name, value)| match name.to_ascii_lowercase() {
        lower if lower.eq_ignore_ascii_case(header::SESSION_ID) || lower.starts_with("mcp-param-") => Some((name, "…")),
        lower
            if lower.starts_with("mcp-") || ["content-type", "origin", "host", "last-event-id"].contains(&&*lower) =>
        {
            Some((name, value))
        }
        _ => None,
    });
    shown.map(|(name, value)| format!(" [{name}: {value}]")).collect()
}
