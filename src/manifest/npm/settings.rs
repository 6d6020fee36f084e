//! What a workspace's root says for all of its members: who they are, catalogs, overrides and patches.
//!
//! The same keys appear in `package.json`, `pnpm-workspace.yaml`, `.yarnrc.yml` and `deno.json`.

use std::ops::Range;

use globset::GlobBuilder;

use super::{Item, split_name};

#[derive(Clone, Copy)]
pub(crate) struct Settings<'d>(pub(crate) &'d Item);

/// An entry that replaces or patches a package wherever it is installed.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Override {
    pub(crate) name: String,
    /// The package whose own dependency it is limited to.
    pub(crate) parent: Option<String>,
    /// The versions that it is limited to.
    pub(crate) selector: Option<String>,
    /// `None` for a patch.
    pub(crate) value: Option<String>,
    pub(crate) range: Range<usize>,
}

impl<'d> Settings<'d> {
    /// Whether the folder, given from the root, is a member.
    pub(crate) fn includes(self, folder: &str) -> bool {
        let lists: [&[&str]; 5] =
            [&["workspaces"], &["workspaces", "packages"], &["packages"], &["workspace"], &["workspace", "members"]];
        let patterns =
            lists.into_iter().filter_map(|keys| self.0.at(keys)).flat_map(Item::items).filter_map(Item::text);
        let (excluded, included): (Vec<&str>, Vec<&str>) = patterns.partition(|pattern| pattern.starts_with('!'));
        let manifest = format!("{folder}/package.json");
        let matches = |pattern: &&str| {
            let pattern = pattern.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
            let glob = GlobBuilder::new(&format!("{pattern}/package.json")).literal_separator(true).build();
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(&manifest))
        };
        included.iter().any(matches) && !excluded.iter().any(matches)
    }

    pub(crate) fn catalog(self, name: &str) -> Option<&'d Item> {
        [Some(self.0), self.0.get("workspaces")].into_iter().flatten().find_map(|holder| {
            let unnamed = holder.get("catalog").filter(|_| name == "default");
            unnamed.or_else(|| holder.at(&["catalogs", name])).filter(|catalog| catalog.is_map())
        })
    }

    pub(crate) fn overrides(self) -> Vec<Override> {
        let mut found = Vec::new();
        let maps: [&[&str]; 3] = [&["overrides"], &["resolutions"], &["pnpm", "overrides"]];
        let mut pending: Vec<(Option<String>, &Item)> =
            maps.into_iter().filter_map(|keys| Some((None, self.0.at(keys)?))).collect();
        while let Some((outer, map)) = pending.pop() {
            for entry in map.entries().iter().filter(|entry| entry.key != ".") {
                let mut target = Override::of(&entry.key, entry.range());
                target.parent = target.parent.or(outer.clone());
                // npm nests: `"a": {".": "1", "b": "2"}` sets a itself, and b below it.
                pending.push((Some(target.name.clone()), &entry.value));
                target.value = entry.value.get(".").unwrap_or(&entry.value).text().map(str::to_owned);
                found.extend(target.value.is_some().then_some(target));
            }
        }
        let patches: [&[&str]; 2] = [&["patchedDependencies"], &["pnpm", "patchedDependencies"]];
        let patched = patches.into_iter().filter_map(|keys| self.0.at(keys)).flat_map(Item::entries);
        found.extend(patched.map(|entry| Override::of(&entry.key, entry.range())));
        found
    }
}

impl Override {
    /// Reads `name`, `name@range`, pnpm's `parent>name` and Yarn's `**/name` and `parent/name`.
    fn of(key: &str, range: Range<usize>) -> Self {
        let (mut parent, mut rest) = (None, key);
        loop {
            let (name, tail) = split_name(rest);
            let opens_name = |(at, mark): &(usize, &str)| {
                tail[at + mark.len()..].starts_with(|first: char| first.is_ascii_alphabetic() || "@*".contains(first))
            };
            let Some((at, _)) = tail.match_indices(['>', '/']).find(opens_name) else {
                let selector = tail.strip_prefix('@').map(|range| range.trim_start_matches("npm:").to_owned());
                return Self { name: name.to_owned(), parent, selector, value: None, range };
            };
            parent = if name == "**" { parent } else { Some(name.to_owned()) };
            rest = &tail[at + 1..];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_follow_the_patterns_and_their_exclusions() {
        let root = Item::yaml("packages:\n  - ./apps/*\n  - libs/**\n  - '!**/fixtures/**'\n").unwrap();
        let members = ["apps/a", "apps/a/b", "libs/x/y", "libs/fixtures/z", "other"];
        assert_eq!(members.map(|folder| Settings(&root).includes(folder)), [true, false, true, false, false]);
    }

    #[test]
    fn overrides_are_read_in_every_dialect() {
        let text = r#"{
            "overrides": {"a": {".": "1", "zod": "2"}},
            "resolutions": {"**/zod": "3", "@s/b/**/zod": "4"},
            "pnpm": {"overrides": {"c@1>zod": "5", "zod@>=3 <3.22": "6"}, "patchedDependencies": {"@s/d@1.0.0": "d.patch"}}
        }"#;
        let mut found = Settings(&Item::json(text).unwrap()).overrides();
        found.sort_by_key(|found| found.range.start);
        let read: Vec<_> = found
            .iter()
            .map(|it| (it.parent.as_deref(), it.name.as_str(), it.selector.as_deref(), it.value.as_deref()))
            .collect();
        let expected = [
            (None, "a", None, Some("1")),
            (Some("a"), "zod", None, Some("2")),
            (None, "zod", None, Some("3")),
            (Some("@s/b"), "zod", None, Some("4")),
            (Some("c"), "zod", None, Some("5")),
            (None, "zod", Some(">=3 <3.22"), Some("6")),
            (None, "@s/d", Some("1.0.0"), None),
        ];
        assert_eq!(read, expected);
    }
}
