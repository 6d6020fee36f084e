//! The manifests, catalogs and lock files of npm, Yarn, pnpm, Bun and Deno.

mod document;
mod lock;
mod manifest;
mod settings;
mod spec;
mod table;

pub(crate) use document::{Entry, Invalid, Item};
pub(crate) use lock::{Lock, Manager};
pub(crate) use manifest::{Dependency, Manifest, Section};
pub(crate) use settings::{Override, Settings};
pub(crate) use spec::{Spec, admits, lowest, raised_node_range, split_name, version};
pub(crate) use table::{Changes, Syntax, repeat_entry, replace_in_list};
