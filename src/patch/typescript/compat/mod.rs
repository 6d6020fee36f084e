//! The code that `patch` generates. Its sources are real modules, so that the tests can compile them.

pub(super) mod api;
pub(super) mod clients;
pub(super) mod entry;

/// Stands for the module in import requests until its place is known.
pub(crate) const PLACEHOLDER: &str = "./<helpers>";

/// What each helper gives to `createMcpHandler`. The bus joins it in a package that publishes changes.
const HANDLER_OPTION: &str = "legacy: \"reject\"";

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

    /// Whether this is a short form, which the full one of the same name replaces if that is needed too.
    fn is_short(&self) -> bool {
        [&api::ZOD3_SHAPE, &api::ZOD4_CAST, &api::ZOD4_CONFIG_CAST, &entry::CONNECT_STDIO, &entry::SERVE_MODERN]
            .iter()
            .any(|short| std::ptr::eq(*short, self))
    }

    /// Adds itself after those that it needs.
    fn collect(&'static self, all: &mut Vec<&'static Helper>) {
        self.uses.iter().for_each(|used| used.collect(all));
        if !all.iter().any(|other| std::ptr::eq(*other, self)) {
            all.push(self);
        }
    }
}

const fn helper(name: &'static str, source: &'static str, uses: &'static [&'static Helper]) -> Helper {
    Helper { name, source, uses }
}

/// The sources that these helpers are made of, each once.
pub(super) fn sources_of(wanted: impl IntoIterator<Item = &'static Helper>) -> Vec<String> {
    let mut all = Vec::new();
    wanted.into_iter().for_each(|helper| helper.collect(&mut all));
    let has_full_form = |name: &str| all.iter().any(|other| other.name == name && !other.is_short());
    let has_bus = all.iter().any(|helper| std::ptr::eq(*helper, &entry::CHANGES));
    let mut sources = Vec::new();
    for helper in all.iter().filter(|helper| !helper.is_short() || !has_full_form(helper.name)) {
        let mut source = api::source_of(helper);
        if has_bus {
            source = source.replace(HANDLER_OPTION, &format!("{HANDLER_OPTION}, bus: {}", entry::CHANGES.name));
        }
        if !sources.contains(&source) {
            sources.push(source);
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_helper_that_makes_a_handler_has_a_place_for_the_bus() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/patch/typescript/compat/entry");
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let source = std::fs::read_to_string(&path).unwrap();
            assert_eq!(source.contains("createMcpHandler("), source.contains(HANDLER_OPTION), "{}", path.display());
        }
    }
}
