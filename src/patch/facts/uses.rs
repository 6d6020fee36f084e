//! The `[[use]]` rows: parts of an SDK whose use is a finding. Each language resolves the names in its own way.

use serde::Deserialize;

use super::Diagnosis;

#[derive(Debug, Deserialize)]
pub(crate) struct Use {
    /// The parts of the SDK. The head of each file in `queries/` says how its language spells them.
    pub(crate) api: Vec<String>,
    /// The row applies only to code that was written for a release before this `[major, minor]`.
    pub(crate) before: Option<(u64, u64)>,
    /// The row applies only to uses of this kind, such as `written`. Each language defines its kinds.
    pub(crate) when: Option<String>,
    #[serde(flatten)]
    pub(crate) diagnosis: Diagnosis,
    /// Code that the row must find. A test patches it.
    #[cfg(test)]
    pub(crate) example: String,
}

impl Use {
    /// A file that does not have this name need not be parsed for the API.
    pub(crate) fn last_name(api: &str) -> &str {
        api.rsplit(['.', '#']).next().unwrap_or(api)
    }
}
