//! Python as rewrites need it: what a name refers to, across the files of a project.
//!
//! Nothing here knows about MCP.

mod calls;
mod declared;
mod imports;
mod infer;
mod module;
mod project;
mod scopes;
mod shapes;
#[cfg(test)]
mod tests;
mod value;

pub(crate) use calls::{Call, Parameter, delete_items, parameters};
pub(crate) use imports::{Import, from_import, imported_packages};
pub(crate) use module::Module;
pub(crate) use project::{Project, Sources};
pub(crate) use scopes::Binding;
pub(crate) use shapes::{Node, Source, words};
pub(crate) use value::Value;
