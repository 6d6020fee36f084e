//! What source code means, a folder per language.

pub(crate) mod go;
pub(crate) mod python;
pub(crate) mod typescript;
