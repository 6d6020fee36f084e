//! `--record`: keeps the calls that pass through as a calls file, which `verify` can replay.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::Value;

use crate::bridge::translate::{remove, requests};
use crate::bridge::{Log, create_private_file};
use crate::finding::{MASK, Redactor, is_secret_field};
use crate::protocol::{Call, calls, method};

/// The largest calls file that the other commands read.
const MAX_BYTES: u64 = 8 << 20;

pub(in crate::bridge) struct Recording {
    /// `None` once it is full or cannot be written.
    file: RefCell<Option<File>>,
    log: Log,
}

impl Recording {
    /// Adds to the file if it is already a calls file, and leaves any other file alone.
    pub(in crate::bridge) fn open(path: &Path, log: Log) -> anyhow::Result<Self> {
        create_private_file(path)?;
        ensure!(fs::metadata(path)?.len() < MAX_BYTES, "it has reached {} MB; name another file", MAX_BYTES >> 20);
        let text = fs::read_to_string(path)?;
        if !text.trim().is_empty() {
            calls::parse(&text).context("it holds something other than calls")?;
        }
        let mut file = File::options().append(true).open(path)?;
        if !text.is_empty() && !text.ends_with('\n') {
            file.write_all(b"\n")?;
        }
        Ok(Self { file: RefCell::new(Some(file)), log })
    }

    pub(super) fn add(&self, call: &Call) {
        // A retry is the same call, and `verify` lists what a server offers by itself.
        let is_worth_keeping = requests::may_ask(&call.method) || call.method == method::COMPLETE;
        let mut current = self.file.borrow_mut();
        let Some(file) = current.as_mut() else { return };
        if !is_worth_keeping || call.params["requestState"].is_string() {
            return;
        }
        let mut call = requests::first_attempt(call);
        remove(&mut call.params, "_meta");
        remove(&mut call.params, "task");
        mask(&mut call.params, &self.log.redactor, false);
        if let Err(error) = append(file, &call) {
            self.log.say(&format!("no more calls are recorded: {error}"));
            *current = None;
        }
    }
}

fn append(file: &mut File, call: &Call) -> anyhow::Result<()> {
    let line = serde_json::to_string(call)? + "\n";
    ensure!(file.metadata()?.len() + line.len() as u64 <= MAX_BYTES, "the file would pass {} MB", MAX_BYTES >> 20);
    // One write, so that two bridges that share the file do not mix their lines.
    Ok(file.write_all(line.as_bytes())?)
}

/// Masks what is shaped like a secret, and all text under a name such as `password`.
fn mask(value: &mut Value, redactor: &Redactor, is_secret: bool) {
    match value {
        Value::String(text) => *text = if is_secret { MASK.to_owned() } else { redactor.mask(text) },
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, redactor, is_secret)),
        Value::Object(fields) => {
            for (name, field) in fields {
                mask(field, redactor, is_secret || is_secret_field(name));
            }
        }
        _ => {}
    }
}
