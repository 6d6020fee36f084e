//! Python as rewrites need it: what a name refers to, across the files of a project.
//!
//! Nothing here knows about MCP.

mod calls;
mod declared;
mod importer;
mod imports;
mod infer;
mod layout;
mod module;
mod project;
mod scopes;
mod shapes;
#[cfg(test)]
mod tests;
mod value;

pub(crate) use calls::{Call, Parameter, delete_items, parameters};
pub(crate) use importer::{NewImport, from_import, has_one_name_each, import_edits, is_standard, name_order};
pub(crate) use imports::{Import, imported_packages};
pub(crate) use layout::{DEFAULT_WIDTH, delete_lines, unwrap, wrap, wrap_edited_lines};
pub(crate) use module::Module;
pub(crate) use project::{Project, Sources};
pub(crate) use scopes::Binding;
pub(crate) use shapes::{Node, Source, words};
pub(crate) use value::Value;
