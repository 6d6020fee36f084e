//! Pins on the SDK outside the manifests: in images, CI, `tox.ini`, launch configs and bundles.
//!
//! `pip install "mcp<2"` becomes `pip install "mcp>=2.1,<3"`. Left alone, it would put the old SDK under the new source.

use std::ops::Range;

use super::package::{PythonPackage, finding};
use crate::edit::{Edit, lines};
use crate::lang::python::words;
use crate::manifest::python::Format;
use crate::patch::model::Draft;
use crate::patch::model::rules::{DEPENDENCY_BLOCKS_UPGRADE, SDK_API_CHANGED, SDK_OUTDATED};
use crate::patch::python::sdk::{Sdk, api};
use crate::workspace::File;

#[derive(Clone, Copy, PartialEq)]
enum Launcher {
    /// A file of settings, which `patch` edits.
    Settings,
    /// A script, which may do anything with the version.
    Script,
    Prose,
}

impl Launcher {
    fn of(file: &File) -> Option<Self> {
        let name = file.name();
        let is_image =
            name.to_ascii_lowercase().split(['.', '-', '_']).any(|word| matches!(word, "dockerfile" | "containerfile"));
        match name.rsplit('.').next()? {
            "md" | "rst" => name.to_ascii_lowercase().starts_with("readme").then_some(Self::Prose),
            "sh" | "ps1" | "bat" | "Makefile" | "justfile" | "Procfile" => Some(Self::Script),
            "json" | "yml" | "yaml" | "ini" if !name.contains("lock") && Format::of_path(file.path()).is_none() => {
                Some(Self::Settings)
            }
            _ => is_image.then_some(Self::Settings),
        }
    }
}

/// `range` gives the requirement that each SDK moves to.
pub(crate) fn raise(package: &PythonPackage, moving: &[Sdk], range: &dyn Fn(Sdk) -> String, draft: &mut Draft) {
    for &file in package.others.iter().filter(|file| file.name().ends_with(".spec") && file.mentions_mcp()) {
        check_bundle(package, file, moving, draft);
    }
    for &file in &package.others {
        let Some(launcher) = Launcher::of(file).filter(|_| file.mentions_mcp()) else { continue };
        let text = file.text().unwrap_or_default();
        for (sdk, pin, old_range) in old_pins(text).filter(|(sdk, ..)| moving.contains(sdk)) {
            let (name, range) = (sdk.name(), range(sdk));
            let message = format!("This installs a release of `{name}` that the migrated source cannot run on.");
            let left = finding(&DEPENDENCY_BLOCKS_UPGRADE, file, pin.clone(), &message)
                .remediation(format!("Install from the manifest, or ask for `{name}{range}`."));
            // These commands run a published package, which need not be this one.
            let line = &text[lines::line_start(text, pin.start)..pin.start];
            let around = if file.name().ends_with(".json") { text } else { line };
            let may_be_other = words(around).any(|(_, word)| matches!(word, "uvx" | "pipx"));
            match launcher {
                Launcher::Settings if !may_be_other => {
                    // Outside quotes, a shell would take `<` and `>` for redirections.
                    let is_safe =
                        line.ends_with(['"', '\'']) || line.trim().is_empty() && file.name().ends_with(".ini");
                    let new = if is_safe { range } else { format!("~={}", sdk.floor()) };
                    draft.fix(finding(&SDK_OUTDATED, file, pin, message), [Edit::replace(old_range, new)]);
                }
                Launcher::Script if !may_be_other => draft.hold(left),
                _ => draft.warn(left),
            }
        }
    }
}

/// Each requirement that leaves out the new SDK: where it stands, and where its range does.
fn old_pins(text: &str) -> impl Iterator<Item = (Sdk, Range<usize>, Range<usize>)> {
    words(text).filter_map(|(start, word)| {
        let sdk = Sdk::of_distribution(word).filter(|_| text[..start].ends_with([' ', '\t', '"', '\'']))?;
        let end = text[start..].find([' ', '"', '\'', '\\', '`', '\n']).map_or(text.len(), |length| start + length);
        let requirement = Format::Requirements.read(&text[start..end]).ok()?.requirements.pop()?;
        // One `=` is a label or a variable, and no requirement.
        if requirement.range.text.starts_with('=') && !requirement.range.text.starts_with("==") {
            return None;
        }
        let is_comment = text[lines::line_start(text, start)..].trim_start().starts_with('#');
        let range = start + requirement.range.span.start..start + requirement.range.span.end;
        (!is_comment && !requirement.versions?.reaches(sdk.floor())).then_some((sdk, start..end, range))
    })
}

/// A PyInstaller spec names modules and distributions in strings.
fn check_bundle(package: &PythonPackage, file: &File, moving: &[Sdk], draft: &mut Draft) {
    let text = file.text().unwrap_or_default();
    for name in text.split(['"', '\'']).filter(|name| !name.contains(char::is_whitespace)) {
        let start = name.as_ptr().addr() - text.as_ptr().addr();
        let at = start..start + name.len();
        let mut dropped =
            moving.iter().flat_map(|sdk| &sdk.facts().dropped).filter(|row| row.import == name || row.name == name);
        if let api::Fate::Moved(new) = api::fate(name) {
            let message = format!("`{name}` is now `{new}`.");
            draft.fix(finding(&SDK_API_CHANGED, file, at.clone(), message), [Edit::replace(at, new)]);
        } else if dropped.any(|row| package.requirements().all(|(_, found)| found.name.text != row.name)) {
            let message = format!("`{name}` was installed along with the old SDK, and no longer is.");
            draft.warn(
                finding(&DEPENDENCY_BLOCKS_UPGRADE, file, at, message)
                    .remediation("Take it out of the bundle, or declare it."),
            );
        }
    }
}
