//! From what a user typed to the rules that it names.

use crate::finding::Rule;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown rule `{name}`; {}`mcp-migrate rules` lists them all", .nearest.map(|id| format!("did you mean `{id}`? ")).unwrap_or_default())]
pub(crate) struct UnknownRule {
    name: String,
    nearest: Option<&'static str>,
}

/// The rule with this id, or every rule with this alias. Case does not matter.
pub(crate) fn resolve(name: &str) -> Result<Vec<&'static Rule>, UnknownRule> {
    let name = name.trim();
    let mut rules = super::rules();
    if let Some(rule) = rules.iter().find(|rule| rule.id.eq_ignore_ascii_case(name)) {
        return Ok(vec![rule]);
    }
    let names: Vec<&'static str> =
        rules.iter().flat_map(|rule| rule.aliases.iter().copied().chain([rule.id])).collect();
    rules.retain(|rule| rule.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(name)));
    if rules.is_empty() {
        return Err(UnknownRule { name: name.to_owned(), nearest: nearest(name, names) });
    }
    Ok(rules)
}

/// The candidate that `typed` is most likely a slip for, or a part of.
pub(crate) fn nearest<'c>(typed: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let typed: String = typed.chars().take(100).flat_map(char::to_lowercase).collect();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let spelling = strsim::normalized_damerau_levenshtein(&typed, &candidate);
        if typed.len() > 2 && candidate.contains(&typed) { 0.7 + 0.3 * spelling } else { spelling }
    };
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.filter(|(likeness, _)| *likeness > 0.3).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alias_may_stand_for_several_rules() {
        let ids: Vec<&str> = resolve(" mcp015").unwrap().iter().map(|rule| rule.id).collect();
        assert_eq!(ids, ["logging-deprecated", "roots-deprecated", "sampling-deprecated"]);
    }

    #[test]
    fn an_unknown_name_suggests_the_nearest() {
        for (typed, meant) in [
            ("resource-not-fuond-code", Some("resource-not-found-code")),
            ("logging_deprecated", Some("logging-deprecated")),
            ("sdk-range", Some("sdk-range-open")),
            ("?", None),
        ] {
            assert_eq!(resolve(typed).unwrap_err().nearest, meant);
        }
    }
}
