//! What source code means, a folder per language.

pub(crate) mod go;
pub(crate) mod imports;
pub(crate) mod python;
pub(crate) mod test_files;
pub(crate) mod typescript;
pub(crate) mod words;
