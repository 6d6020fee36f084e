//! What a lock file says is installed. These files run to megabytes, so they are scanned and not parsed.

use std::collections::HashMap;
use std::ops::Range;

/// Each lock file, and the command that brings it and the environment up to date.
pub(crate) const FILES: &[(&str, &str)] = &[
    ("uv.lock", "uv lock && uv sync"),
    ("poetry.lock", "poetry lock && poetry install"),
    ("pdm.lock", "pdm lock && pdm install"),
    ("Pipfile.lock", "pipenv lock && pipenv sync"),
    ("pixi.lock", "pixi install"),
    ("pylock.toml", "pip lock -o pylock.toml ."),
];

/// A lock file, with an index so that each question reads only one entry.
pub(crate) struct Locked {
    text: String,
    /// Where each package's entry is, by its normalised name. A `Pipfile.lock` has none.
    entries: HashMap<String, Range<usize>>,
}

impl Locked {
    pub(crate) fn new(text: String) -> Self {
        let mut entries = HashMap::new();
        let starts: Vec<usize> = text.match_indices("\n[[").map(|(at, _)| at + 1).collect();
        let ends = starts.iter().copied().chain([text.len()]);
        for (start, end) in std::iter::once(0).chain(starts.iter().copied()).zip(ends) {
            if let Some(name) = value(&text[start..end], "name = ") {
                entries.entry(name.to_owned()).or_insert(start..end);
            }
        }
        Self { text, entries }
    }

    /// The locked version of the package with this normalised name.
    pub(crate) fn version(&self, name: &str) -> Option<String> {
        if self.text.starts_with('{') {
            let json: serde_json::Value = serde_json::from_str(&self.text).ok()?;
            let locked = ["default", "develop"].iter().find_map(|group| json.get(group)?.get(name)?.get("version"))?;
            return Some(locked.as_str()?.trim_start_matches('=').to_owned());
        }
        value(self.entry(name)?, "version = ").map(str::to_owned)
    }

    /// Whether the locked `name` itself requires `dependency`. `None` when the lock file does not say.
    pub(crate) fn requires(&self, name: &str, dependency: &str) -> Option<bool> {
        // What the package only offers as an extra is listed after what it needs.
        let entry = self.entry(name)?.split("[package.extras]").next()?;
        let forms = [format!("{{ name = \"{dependency}\""), format!("\n{dependency} = ")];
        let in_pdm_list = |line: &str| {
            let rest = line.trim_start().strip_prefix('"').and_then(|line| line.strip_prefix(dependency));
            rest.is_some_and(|rest| rest.starts_with(['"', '[', '<', '>', '=', '~', '!', ';']))
        };
        Some(forms.iter().any(|form| entry.contains(form)) || entry.lines().any(in_pdm_list))
    }

    fn entry(&self, name: &str) -> Option<&str> {
        self.text.get(self.entries.get(name)?.clone())
    }
}

fn value<'t>(entry: &'t str, key: &str) -> Option<&'t str> {
    entry.lines().find_map(|line| line.strip_prefix(key)).map(|quoted| quoted.trim_matches('"'))
}
