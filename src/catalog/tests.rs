//! What holds for every rule, whichever command it belongs to.

use super::*;

#[test]
fn an_id_belongs_to_one_rule() {
    let catalog = rules();
    for rule in families().into_iter().flat_map(|(_, rules)| rules) {
        let listed = catalog.iter().find(|listed| listed.id == rule.id).unwrap();
        assert!(std::ptr::eq(*listed, rule), "`{}` is defined twice; share one definition", rule.id);
    }
}

#[test]
fn every_rule_explains_itself() {
    for rule in rules() {
        let is_kebab = rule.id.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
        assert!(is_kebab && !rule.title.is_empty() && !rule.title.ends_with('.'), "{rule:?}");
        assert!(rule.expected.ends_with('.') && rule.remediation.ends_with('.'), "{rule:?}");
    }
}

#[test]
fn a_retired_rule_names_a_successor_that_is_not() {
    for successor in rules().iter().filter_map(|rule| rule.successor) {
        assert_eq!(resolve(successor).unwrap()[0].successor, None);
    }
}
