//! The code that `patch` generates. Its sources are real modules, so that the tests can compile them.

pub(super) mod api;
pub(super) mod entry;

/// Stands for the module in import requests until its place is known.
pub(crate) const PLACEHOLDER: &str = "./<helpers>";

/// A function or a type that generated code uses.
pub(crate) struct Helper {
    pub(crate) name: &'static str,
    /// A TypeScript module that exports it: named imports only, double quotes, semicolons, two spaces.
    pub(crate) source: &'static str,
    /// The helpers that the source imports.
    pub(crate) uses: &'static [&'static Helper],
}

impl Helper {
    pub(crate) fn is_type(&self) -> bool {
        self.name.starts_with(char::is_uppercase)
    }

    /// Adds its source after those that it needs.
    pub(crate) fn collect(&self, sources: &mut Vec<String>) {
        self.uses.iter().for_each(|used| used.collect(sources));
        let source = api::source_of(self);
        if !sources.contains(&source) {
            sources.push(source);
        }
    }
}
