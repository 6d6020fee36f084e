//! The Go code that `patch` adds. This file adds a file of helpers to each package whose rewrites call them.

mod package;

use std::collections::BTreeMap;

pub(super) use package::CompatPackage;

use crate::lang::go::{Node, Source};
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
            let code = without_unused(self.template, self.optional, |name| uses.iter().any(|(_, used)| *used == name));
            let text = licence_header(first.source).to_owned()
                + &code.replacen("package helpers", &format!("package {package}"), 1);
            let suffix = if uses.iter().any(|(site, _)| !site.source.is_test()) {
                ""
            } else if package.ends_with("_test") {
                "_external_test"
            } else {
                "_test"
            };
            cx.draft.create(paths::join(folder, &format!("{}{suffix}.go", self.stem)), text);
        }
    }
}

/// A template without those of its `optional` declarations that are not used. Each name starts its declaration's comment.
fn without_unused(template: &str, optional: &[&str], is_used: impl Fn(&str) -> bool) -> String {
    let is_needed = |part: &&str| part.split(' ').next().is_none_or(|name| !optional.contains(&name) || is_used(name));
    let parts: Vec<&str> = template.split("\n\n// ").filter(is_needed).collect();
    format!("{}\n", parts.join("\n\n// ").trim_end())
}

/// The comment that opens a file, with the blank line after it, if it names a copyright or a licence.
fn licence_header(source: Source<'_>) -> &str {
    let code = source.root().first().map_or(0, Node::start);
    let header = source.text[..code].split_inclusive("\n\n").collect::<Vec<_>>();
    let is_licence = |paragraph: &&str| {
        paragraph.ends_with("\n\n") && !paragraph.starts_with("//go:build") && !paragraph.contains("DO NOT EDIT")
    };
    let length: usize = header.into_iter().take_while(is_licence).map(str::len).sum();
    let text = &source.text[..length];
    let names_one = ["Copyright", "SPDX-", "License"].iter().any(|word| text.contains(word));
    // A block comment may have blank lines of its own, and must not be cut at one.
    if names_one && text.matches("/*").count() <= text.matches("*/").count() { text } else { "" }
}
