//! Adds a file of helpers to each package whose rewrites call them.

use std::collections::BTreeMap;

use crate::lang::go::Node;
use crate::patch::go::context::Context;
use crate::workspace::paths;

pub(crate) struct HelperFile {
    /// The new file's name, without `.go`.
    pub(crate) stem: &'static str,
    /// A Go file of this folder.
    pub(crate) template: &'static str,
    /// The names that are kept only where they are used. Each starts its declaration's comment.
    pub(crate) optional: &'static [&'static str],
    /// The other names that it declares.
    pub(crate) shared: &'static [&'static str],
}

impl HelperFile {
    /// `uses` has each place that is rewritten, with the name that it will refer to.
    pub(super) fn add<'p>(&self, uses: &[(Node<'p>, &str)], cx: &mut Context<'p>) {
        let mut by_package: BTreeMap<_, Vec<(Node<'p>, &str)>> = BTreeMap::new();
        for &(site, name) in uses {
            by_package.entry((site.source.file.folder(), site.source.package_name())).or_default().push((site, name));
        }
        for ((folder, package), uses) in by_package {
            let (first, _) = uses[0];
            if let Some(name) = self.optional.iter().chain(self.shared).find(|name| first.source.package_declares(name))
            {
                let message = format!("The rewrite here needs the name `{name}`, which the package already has.");
                cx.cannot_rewrite(first, message, "Rename yours");
                continue;
            }
            let is_unused = |name: &&&str| !uses.iter().any(|(_, used)| used == *name);
            let is_needed = |part: &&str| !self.optional.iter().filter(is_unused).any(|name| part.starts_with(name));
            let parts: Vec<&str> = self.template.split("\n// ").filter(is_needed).collect();
            let text = parts.join("\n// ").replacen("package helpers", &format!("package {package}"), 1);
            let suffix = match uses.iter().all(|(site, _)| site.source.is_test()) {
                true if package.ends_with("_test") => "_external_test",
                true => "_test",
                false => "",
            };
            cx.draft.create(paths::join(folder, &format!("{}{suffix}.go", self.stem)), text);
        }
    }
}
