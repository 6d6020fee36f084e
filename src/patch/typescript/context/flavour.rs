//! Tells which zod a package's schemas are written in.

use super::{Context, Package, Zod};
use crate::lang::test_files::is_test_path;
use crate::lang::typescript::{File, specifiers};
use crate::patch::typescript::sdk::split_specifier;
use crate::workspace::paths;

/// Schemas that read differently in JSON Schema 2020-12, which the new SDK would send in place of draft 7.
const DRAFT_DEPENDENT: [&str; 3] = ["z.tuple(", "z.lazy(", "z.json("];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flavour {
    V3,
    /// zod 4.2 or later, whose schemas convert themselves to JSON Schema.
    V4,
    /// `zod/mini` and the zod 4 inside zod 3.25, whose schemas do not, and any that must not.
    PlainV4,
    /// Only the running program can tell.
    Any,
}

pub(crate) fn is_zod(specifier: &str) -> bool {
    split_specifier(specifier).0 == "zod"
}

pub(crate) fn flavour_of(package: &Package, specifier: &str) -> Option<Flavour> {
    let installed = match specifier.strip_prefix("npm:zod@") {
        Some(version) if version.trim_start_matches(['^', '~']).starts_with('3') => Zod::V3,
        Some(_) => Zod::V4,
        None => package.zod,
    };
    match (split_specifier(specifier), installed) {
        (("zod", "v3"), _) | (("zod", ""), Zod::V3) => Some(Flavour::V3),
        (("zod", "" | "v4"), Zod::V4) => Some(Flavour::V4),
        (("zod", _), _) => Some(Flavour::PlainV4),
        _ => None,
    }
}

/// The flavour that a package's sources use, or `None` when they import no zod.
pub(crate) fn prevailing(cx: &Context<'_>, package: &Package) -> Option<Flavour> {
    let files = package
        .files
        .iter()
        .filter(|path| !is_test_path(&paths::relative(&package.dir, path)))
        .filter_map(|path| cx.workspace.file(path));
    let texts: Vec<_> = files.filter(|file| file.contains("zod")).filter_map(|file| file.text().ok()).collect();
    let mut flavours =
        texts.iter().flat_map(|text| specifiers(text)).filter_map(|(_, module)| flavour_of(package, module));
    let first = flavours.next()?;
    let differs_by_draft = || texts.iter().any(|text| DRAFT_DEPENDENT.iter().any(|maker| text.contains(maker)));
    let common = flavours.fold(first, |one, other| match (one, other) {
        _ if one == other => one,
        (Flavour::V4 | Flavour::PlainV4, Flavour::V4 | Flavour::PlainV4) => Flavour::PlainV4,
        _ => Flavour::Any,
    });
    Some(if common == Flavour::V4 && !cx.options.native && differs_by_draft() { Flavour::PlainV4 } else { common })
}

/// The flavour in which the file writes its own schemas.
pub(crate) fn flavour_in(cx: &Context<'_>, file: &File) -> Flavour {
    let package = cx.package(file);
    let imported = || specifiers(file.text()).find_map(|(_, module)| flavour_of(package, module));
    let agreed = cx.zod_flavour(file).filter(|flavour| *flavour != Flavour::Any);
    agreed.or_else(imported).or_else(|| flavour_of(package, "zod")).unwrap_or(Flavour::V3)
}
