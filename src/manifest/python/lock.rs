//! What a lock file says is installed. These files run to megabytes, so they are scanned and not parsed.

use memchr::memmem;

/// Each lock file, and the command that brings it and the environment up to date.
pub(crate) const FILES: &[(&str, &str)] = &[
    ("uv.lock", "uv lock && uv sync"),
    ("poetry.lock", "poetry lock && poetry install"),
    ("pdm.lock", "pdm lock && pdm install"),
    ("Pipfile.lock", "pipenv lock && pipenv sync"),
    ("pixi.lock", "pixi install"),
    ("pylock.toml", "pip lock -o pylock.toml ."),
];

/// The locked version of the package with this normalised name.
pub(crate) fn version(lock: &str, name: &str) -> Option<String> {
    if lock.starts_with('{') {
        let json: serde_json::Value = serde_json::from_str(lock).ok()?;
        let locked = ["default", "develop"].iter().find_map(|group| json.get(group)?.get(name)?.get("version"))?;
        return Some(locked.as_str()?.trim_start_matches('=').to_owned());
    }
    let version = entry(lock, name)?.lines().find_map(|line| line.strip_prefix("version = "))?;
    Some(version.trim_matches('"').to_owned())
}

/// Whether the locked `name` itself requires `dependency`. `None` when the lock file does not say.
pub(crate) fn requires(lock: &str, name: &str, dependency: &str) -> Option<bool> {
    // What the package only offers as an extra is listed after what it needs.
    let entry = entry(lock, name)?.split("[package.extras]").next()?;
    let forms = [format!("{{ name = \"{dependency}\""), format!("\n{dependency} = ")];
    let in_pdm_list = |line: &str| {
        let rest = line.trim_start().strip_prefix('"').and_then(|line| line.strip_prefix(dependency));
        rest.is_some_and(|rest| rest.starts_with(['"', '[', '<', '>', '=', '~', '!', ';']))
    };
    Some(forms.iter().any(|form| entry.contains(form)) || entry.lines().any(in_pdm_list))
}

fn entry<'a>(lock: &'a str, name: &str) -> Option<&'a str> {
    let rest = &lock[memmem::find(lock.as_bytes(), format!("]]\nname = \"{name}\"\n").as_bytes())?..];
    Some(&rest[..memmem::find(rest.as_bytes(), b"\n[[").unwrap_or(rest.len())])
}
