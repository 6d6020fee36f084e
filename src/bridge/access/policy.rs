//! The `--allow` and `--deny` rules. They judge a request's body, so they hold for clients of both eras.

use std::collections::BTreeSet;
use std::str::FromStr;

use regex::Regex;
use serde_json::Value;
use url::Url;

use crate::bridge::translate::changes::Filter;
use crate::bridge::translate::{old_method, results};
use crate::protocol::{Call, List, method};

/// `METHOD [NAME [SCOPE]...]`, where `*` in the method or the name stands for any text.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    method: Regex,
    name: Regex,
    pub(crate) scopes: Vec<String>,
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = text.split_whitespace();
        let method = words.next().unwrap_or_default();
        // A rule that can match nothing would leave open what it was meant to close.
        let is_method = method == "*" || (method.contains('/') && !method.contains([':', '=', ',']));
        if !is_method {
            return Err("a rule is a method, then a name and scopes if any, as in 'tools/call delete_* admin'".into());
        }
        let name = wildcard(words.next().unwrap_or("*"))?;
        Ok(Self { method: wildcard(method)?, name, scopes: words.map(str::to_owned).collect() })
    }
}

fn wildcard(pattern: &str) -> Result<Regex, String> {
    let parts: Vec<_> = pattern.split('*').map(regex::escape).collect();
    Regex::new(&format!("(?s)^{}$", parts.join(".*"))).map_err(|_| "the rule is too long".to_owned())
}

#[derive(Debug, PartialEq, Eq)]
pub(in crate::bridge) enum Denial {
    Forbidden,
    /// The request would pass with all of these scopes.
    Scopes(BTreeSet<String>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    pub(crate) allow: Vec<Rule>,
    pub(crate) deny: Vec<Rule>,
}

impl Policy {
    pub(in crate::bridge) fn is_empty(&self) -> bool {
        self.allow.is_empty() && self.deny.is_empty()
    }

    pub(in crate::bridge) fn judge(&self, call: &Call, scopes: &[String]) -> Result<(), Denial> {
        if self.is_empty() {
            return Ok(());
        }
        let mut needed = self.scopes_for(&call.method, call.name().unwrap_or_default())?;
        for (method, name) in implied_uses(call) {
            needed.extend(self.scopes_for(method, &name)?);
        }
        if needed.iter().all(|scope| scopes.contains(scope)) { Ok(()) } else { Err(Denial::Scopes(needed)) }
    }

    /// Removes from a list's result what the caller may not use.
    pub(in crate::bridge) fn filter(&self, list: List, result: &mut Value, scopes: &[String]) {
        let method = match list {
            List::Tools => method::CALL_TOOL,
            List::Prompts => method::GET_PROMPT,
            List::Resources | List::Templates => method::READ_RESOURCE,
        };
        let Some(items) = results::items_mut(result, list) else { return };
        items.retain(|item| {
            let needed = self.scopes_for(method, list.identity(item));
            needed.is_ok_and(|needed| needed.iter().all(|scope| scopes.contains(scope)))
        });
    }

    /// The scopes of every allow rule that matches, so that a broad rule never opens what a narrow one guards.
    fn scopes_for(&self, method: &str, name: &str) -> Result<BTreeSet<String>, Denial> {
        let mut needed = BTreeSet::new();
        for name in spellings(method, name) {
            let matches = |rule: &&Rule| rule.method.is_match(method) && rule.name.is_match(&name);
            let allowing: Vec<_> = self.allow.iter().filter(matches).collect();
            let is_allowed = self.allow.is_empty() || !allowing.is_empty() || is_groundwork(method);
            if !is_allowed || self.deny.iter().any(|rule| matches(&rule)) {
                return Err(Denial::Forbidden);
            }
            needed.extend(allowing.into_iter().flat_map(|rule| rule.scopes.clone()));
        }
        Ok(needed)
    }
}

/// What a client needs in order to use anything at all. It takes no allow rule.
fn is_groundwork(method: &str) -> bool {
    let methods = [method::INITIALIZE, method::DISCOVER, method::PING, method::LISTEN, method::COMPLETE];
    let old_methods = [old_method::SET_LEVEL, old_method::SUBSCRIBE, old_method::UNSUBSCRIBE];
    let is_task = method.starts_with("tasks/");
    methods.contains(&method) || old_methods.contains(&method) || is_task || List::from_method(method).is_some()
}

/// Watching a resource, or completing an argument, tells about it, and so counts as using it.
fn implied_uses(call: &Call) -> Vec<(&'static str, String)> {
    let used = |method, name: &Value| Some((method, name.as_str()?.to_owned()));
    match call.method.as_str() {
        old_method::SUBSCRIBE => used(method::READ_RESOURCE, &call.params["uri"]).into_iter().collect(),
        method::LISTEN => {
            let uris = Filter::read(&call.params["notifications"]).uris;
            uris.into_iter().map(|uri| (method::READ_RESOURCE, uri)).collect()
        }
        method::COMPLETE => {
            let target = &call.params["ref"];
            let uses = [used(method::GET_PROMPT, &target["name"]), used(method::READ_RESOURCE, &target["uri"])];
            uses.into_iter().flatten().collect()
        }
        _ => Vec::new(),
    }
}

/// A URI as it was sent and as a server may understand it, with escapes and `..` resolved. Each must pass.
fn spellings(method: &str, name: &str) -> Vec<String> {
    let mut spellings = vec![name.to_owned()];
    if method != method::READ_RESOURCE {
        return spellings;
    }
    let decoded = percent_decoded(name);
    if let Ok(url) = Url::parse(&decoded) {
        // The parser adds a slash to a bare host, which changes nothing about what is meant.
        let resolved = percent_decoded(url.as_str());
        if resolved.strip_suffix('/') != Some(name) {
            spellings.push(resolved);
        }
    }
    spellings
}

fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn policy(allow: &[&str], deny: &[&str]) -> Policy {
        let rules = |texts: &[&str]| texts.iter().map(|text| text.parse().unwrap()).collect();
        Policy { allow: rules(allow), deny: rules(deny) }
    }

    #[test]
    fn a_denial_wins_and_a_broad_rule_does_not_lift_a_scope() {
        let policy = policy(&["tools/call", "tools/call delete_* admin"], &["tools/call *_all"]);
        let judge = |name, scopes: &[String]| policy.judge(&Call::tool(name, json!({})), scopes);
        assert_eq!(judge("echo", &[]), Ok(()));
        assert_eq!(judge("delete_one", &[]), Err(Denial::Scopes(["admin".to_owned()].into())));
        assert_eq!(judge("delete_one", &["admin".into()]), Ok(()));
        assert_eq!(judge("delete_all", &["admin".into()]), Err(Denial::Forbidden));
        assert_eq!(policy.judge(&Call::bare("tools/list"), &[]), Ok(()));
        assert_eq!(policy.judge(&Call::bare("vendor/reset"), &[]), Err(Denial::Forbidden));
    }

    #[test]
    fn a_resource_is_guarded_however_it_is_spelt_or_reached() {
        let policy = policy(&["resources/read file:///open/*"], &["resources/read file:///open/hidden*"]);
        let read = |uri| Call::new("resources/read", json!({"uri": uri}));
        assert_eq!(policy.judge(&read("file:///open/a%20b"), &[]), Ok(()));
        for call in [
            read("file:///open/../closed"),
            read("file:///open/%2e%2e%2fclosed"),
            read("file:///open/%68idden"),
            Call::new("resources/subscribe", json!({"uri": "file:///closed"})),
            Call::new("subscriptions/listen", json!({"notifications": {"resourceSubscriptions": ["file:///closed"]}})),
            Call::new("completion/complete", json!({"ref": {"uri": "file:///closed/{name}"}})),
        ] {
            assert_eq!(policy.judge(&call, &[]), Err(Denial::Forbidden), "{call:?}");
        }
    }

    #[test]
    fn a_rule_that_could_match_nothing_is_refused() {
        for text in ["", "delete_all", "tools/call:delete_all"] {
            assert!(text.parse::<Rule>().is_err(), "{text}");
        }
    }
}
