//! The source changes that a Go module needs, one file for each kind.

mod after_call_hook;
mod cors;
mod helper_file;
mod http_router;
mod loggers;
mod named_structs;
mod reflected_schemas;
mod signatures;
mod tool_arguments;

use super::changes::Changes;
use super::usage::Usage;
use crate::patch::Options;

type Rewrite = for<'p> fn(&Usage<'p>, &mut Changes<'p>);

const API: &[Rewrite] = &[
    tool_arguments::rewrite,
    named_structs::rewrite,
    signatures::rewrite,
    after_call_hook::rewrite,
    loggers::rewrite,
    reflected_schemas::rewrite,
];

/// What keeps the module building and answering as before on the new release.
pub(super) fn api<'p>(usage: &Usage<'p>, changes: &mut Changes<'p>) {
    if usage.from < usage.sdk.needs {
        API.iter().for_each(|rewrite| rewrite(usage, changes));
    }
}

/// What lets new clients in.
pub(super) fn entry_points<'p>(usage: &Usage<'p>, options: &Options, changes: &mut Changes<'p>) {
    http_router::rewrite(usage, options, changes);
    if !options.sdk_only {
        cors::rewrite(usage, changes);
    }
}
