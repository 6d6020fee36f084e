//! Reads every form in which a Python project declares dependencies, with the place of each version.

pub(crate) mod lock;
mod pyproject;
mod requirement;
mod requirements_file;
mod setup;
#[cfg(test)]
mod tests;
mod versions;

use std::ops::Range;

pub(crate) use requirement::{Requirement, Role};
pub(crate) use versions::{Version, Versions};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Format {
    Pyproject,
    SetupPy,
    SetupCfg,
    Pipfile,
    Requirements,
    CondaEnvironment,
    /// The `# /// script` block of PEP 723.
    Script,
}

/// A value, and where its text stands in the manifest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spanned {
    pub(crate) text: String,
    pub(crate) span: Range<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Manifest {
    /// The normalised name of the project.
    pub(crate) name: Option<String>,
    pub(crate) requirements: Vec<Requirement>,
    /// The range of Python versions.
    pub(crate) python: Option<Spanned>,
    /// Requirements files that this one pulls in, relative to it.
    pub(crate) includes: Vec<(String, Role)>,
    /// Folders of other projects that it installs, relative to it.
    pub(crate) local_projects: Vec<String>,
    /// Globs for the members of a uv workspace, and for the folders left out of it.
    pub(crate) members: Vec<String>,
    pub(crate) excluded_members: Vec<String>,
    /// The date after which uv ignores releases.
    pub(crate) exclude_newer: Option<Spanned>,
    /// Whether a tool wrote it from another file, which makes it a lock file.
    pub(crate) is_compiled: bool,
    pub(crate) has_hashes: bool,
    pub(crate) uses_poetry: bool,
}

/// Completes "the file …".
#[derive(Debug, thiserror::Error)]
#[error("is not valid TOML: {reason}")]
pub(crate) struct Malformed {
    reason: String,
    pub(crate) offset: usize,
}

impl Format {
    /// The format of a manifest that is known by its name.
    pub(crate) fn of_path(path: &str) -> Option<Self> {
        let mut parts = path.rsplit('/');
        let (name, folder) = (parts.next()?, parts.next().unwrap_or_default());
        match name {
            "pyproject.toml" => Some(Self::Pyproject),
            "setup.py" => Some(Self::SetupPy),
            "setup.cfg" => Some(Self::SetupCfg),
            "Pipfile" => Some(Self::Pipfile),
            "environment.yml" | "environment.yaml" => Some(Self::CondaEnvironment),
            _ => {
                let stem = name.strip_suffix(".txt").or_else(|| name.strip_suffix(".in"))?.to_ascii_lowercase();
                let named = stem.contains("requirements") || stem.starts_with("constraints");
                (named || folder == "requirements").then_some(Self::Requirements)
            }
        }
    }

    pub(crate) fn read(self, text: &str) -> Result<Manifest, Malformed> {
        match self {
            Self::Pyproject => pyproject::read(text),
            Self::Pipfile => pyproject::read_pipfile(text),
            Self::Script => pyproject::read_script(text),
            Self::SetupPy => Ok(setup::read_py(text)),
            Self::SetupCfg => Ok(setup::read_cfg(text)),
            Self::Requirements => Ok(requirements_file::read(text)),
            Self::CondaEnvironment => Ok(requirements_file::read_conda(text)),
        }
    }
}

/// Whether Python source declares its own dependencies.
pub(crate) fn has_script_block(text: &str) -> bool {
    pyproject::script_block(text).is_some()
}

/// Each line without its ending, with its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len() + 1), line)))
}

/// `span` without the white space at its ends.
fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let part = &text[span.clone()];
    let end = span.start + part.trim_end().len();
    end - part.trim().len()..end
}
