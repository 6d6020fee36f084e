//! Test doubles of the SDK: their names follow the code under test, and what they assert is left to a person.

mod fakes;
mod module_mocks;

pub(crate) use fakes::{complete_registered_tools, inspections, rekey, rename_methods, schema_readers};
pub(crate) use module_mocks::{is_mocked, rewrite as rewrite_module_mocks};
