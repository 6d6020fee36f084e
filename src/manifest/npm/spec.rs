//! What the value of a dependency means.

use nodejs_semver::Range;
use semver::Version;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Spec {
    /// A range or a tag, from the registry.
    Registry(String),
    /// An entry of the workspace's catalog with this name.
    Catalog(String),
    /// A folder, a repository, an archive or a patched copy.
    Elsewhere,
}

impl Spec {
    /// The package that `"key": "value"` installs, and where from. An alias names it in the value.
    pub(crate) fn parse(key: &str, value: &str) -> (String, Self) {
        let value = value.trim();
        if let Some(name) = value.strip_prefix("catalog:") {
            return (key.to_owned(), Self::Catalog(if name.is_empty() { "default" } else { name }.to_owned()));
        }
        match value.strip_prefix("npm:").map(|rest| rest.trim_start_matches('/')) {
            // Yarn also writes a plain range behind `npm:`.
            Some(range) if range.starts_with(|first: char| first.is_ascii_digit() || "^~<>=*".contains(first)) => {
                (key.to_owned(), Self::Registry(range.to_owned()))
            }
            Some(alias) => {
                let (name, range) = split_name(alias);
                let range = range.strip_prefix('@').and_then(|range| range.split('/').next());
                (name.to_owned(), Self::Registry(range.unwrap_or("*").to_owned()))
            }
            None if value.contains([':', '/']) => (key.to_owned(), Self::Elsewhere),
            None => (key.to_owned(), Self::Registry(value.to_owned())),
        }
    }

    pub(crate) fn range(&self) -> Option<&str> {
        if let Self::Registry(range) = self { Some(range) } else { None }
    }
}

/// Parts `@scope/name@1.2/sub` into the package's name and the rest.
pub(crate) fn split_name(specifier: &str) -> (&str, &str) {
    let after_scope = if specifier.starts_with('@') { specifier.find('/').map_or(1, |slash| slash + 1) } else { 0 };
    specifier.split_at(specifier[after_scope..].find(['@', '/']).map_or(specifier.len(), |end| after_scope + end))
}

pub(crate) fn version(text: &str) -> Option<Version> {
    Version::parse(text.trim_start_matches(['v', '='])).ok()
}

/// The lowest version in a range. A tag such as `latest` has none.
pub(crate) fn lowest(range: &str) -> Option<Version> {
    version(&Range::parse(range).ok()?.min_version()?.to_string())
}

/// Whether some version is in both ranges. A tag could be anything.
pub(crate) fn admits(range: &str, wanted: &str) -> bool {
    match (Range::parse(range), Range::parse(wanted)) {
        (Ok(range), Ok(wanted)) => range.allows_any(&wanted),
        _ => true,
    }
}

/// An `engines.node` range without the versions below `floor`; `None` when it has none of them.
pub(crate) fn raised_node_range(range: &str, floor: u64) -> Option<String> {
    let is_low = |range: &str| lowest(range).is_some_and(|lowest| lowest.major < floor);
    if !is_low(range) {
        return None;
    }
    let at_least = format!(">={floor}");
    let raise = |part: &str| match part.find('<') {
        _ if !is_low(part) => part.to_owned(),
        Some(cap) => format!("{at_least} {}", &part[cap..]),
        None if part.contains('.') => format!("{at_least}.0.0"),
        None => at_least.clone(),
    };
    let kept: Vec<String> =
        range.split("||").map(str::trim).filter(|part| admits(part, &at_least)).map(raise).collect();
    Some(if kept.is_empty() { at_least } else { kept.join(" || ") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_value_is_understood() {
        let registry = |name: &str, range: &str| (name.to_owned(), Spec::Registry(range.to_owned()));
        assert_eq!(Spec::parse("a", "latest"), registry("a", "latest"));
        assert_eq!(Spec::parse("a", "npm:^1.2.0"), registry("a", "^1.2.0"));
        assert_eq!(Spec::parse("mcp", "npm:@m/sdk@^1"), registry("@m/sdk", "^1"));
        assert_eq!(Spec::parse("@m/sdk/", "npm:/@m/sdk@1.25.3/"), registry("@m/sdk", "1.25.3"));
        assert_eq!(Spec::parse("z", "npm:zod"), registry("zod", "*"));
        assert_eq!(Spec::parse("a", "catalog:").1, Spec::Catalog("default".to_owned()));
        for value in ["workspace:*", "file:../a", "me/fork#main", "patch:a@1#p.patch", "https://example.com/a.tgz"] {
            assert_eq!(Spec::parse("a", value).1, Spec::Elsewhere);
        }
    }

    #[test]
    fn the_node_floor_rises_and_never_falls() {
        let raised = |range| raised_node_range(range, 20);
        assert_eq!(raised(">=18").as_deref(), Some(">=20"));
        assert_eq!(raised(">= 16.14.0").as_deref(), Some(">=20.0.0"));
        assert_eq!(raised(">=18 <23").as_deref(), Some(">=20 <23"));
        assert_eq!(raised("^18.19 || ^20.3 || >=22").as_deref(), Some("^20.3 || >=22"));
        assert_eq!(raised("18.x").as_deref(), Some(">=20"));
        assert_eq!((raised(">=22"), raised("lts")), (None, None));
    }
}
