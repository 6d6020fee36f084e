//! Lists as the evidence holds them: page by page, several times over.

use std::collections::BTreeSet;

use serde_json::Value;

use super::check::Unjudged;
use super::evidence::Evidence;
use super::probe::step;
use crate::protocol::{List, code};
use crate::transcript::Exchange;

impl Evidence {
    pub(super) fn pages(&self, label: &str, list: List) -> impl Iterator<Item = &Exchange> {
        self.transcript.labelled(label).filter(move |page| page.method() == list.method())
    }

    /// The items of one listing, if it reached its last page.
    pub(super) fn listing(&self, label: &str, list: List) -> Option<Vec<&Value>> {
        let last = self.pages(label, list).last()?;
        (last.result().is_some() && last.next_cursor().is_none()).then(|| self.listed(label, list).collect())
    }

    /// What identifies each of those items.
    pub(super) fn names(&self, label: &str, list: List) -> Option<BTreeSet<&str>> {
        Some(self.listing(label, list)?.into_iter().map(|item| list.identity(item)).collect())
    }

    fn listed(&self, label: &str, list: List) -> impl Iterator<Item = &Value> {
        self.pages(label, list).filter_map(Exchange::result).flat_map(move |result| list.items(result))
    }

    /// What new clients are offered, however far the listing got.
    pub(super) fn items_so_far(&self, list: List) -> impl Iterator<Item = &Value> {
        self.listed(step::FIRST_LISTING, list)
    }

    /// The whole list, from the newest era that the server speaks.
    pub(super) fn items(&self, list: List) -> Result<Vec<&Value>, Unjudged> {
        let label = if self.speaks_modern() { step::FIRST_LISTING } else { step::LEGACY_LISTING };
        if let Some(items) = self.listing(label, list) {
            return Ok(items);
        }
        self.step(label)?;
        match self.pages(label, list).last() {
            Some(_) if self.declares(list.capability()) && list != List::Templates => {
                Err(Unjudged::Indeterminate(format!("`{}` did not give the whole list", list.method())))
            }
            _ => Ok(Vec::new()),
        }
    }

    /// The tools, for a rule that has nothing to judge without any.
    pub(super) fn tools(&self) -> Result<Vec<&Value>, Unjudged> {
        let tools = self.items(List::Tools)?;
        if tools.is_empty() { Err(Unjudged::NotApplicable("the server lists no tools")) } else { Ok(tools) }
    }

    pub(super) fn tool(&self, name: &str) -> Option<&Value> {
        self.items_so_far(List::Tools).find(|tool| tool["name"] == name)
    }

    /// Whether two listings both ended, and hold different things.
    pub(super) fn listings_differ(&self, list: List, one: &str, other: &str) -> bool {
        let canonical = |label| self.listing(label, list).map(|items| canonical(&items));
        canonical(one).zip(canonical(other)).is_some_and(|(one, other)| one != other)
    }

    /// The first connection's listing that a second connection should equal. A new process starts
    /// without the effects of the given calls; an HTTP server keeps them.
    pub(super) fn reference_listing(&self) -> &'static str {
        if self.is_http() && !self.calls.is_empty() { step::LISTING_AFTER_CALLS } else { step::LATER_LISTING }
    }

    /// The first declared list that exists and was nevertheless refused.
    pub(super) fn refused_list(&self) -> Option<&Exchange> {
        let declared =
            [List::Tools, List::Prompts, List::Resources].into_iter().filter(|l| self.declares(l.capability()));
        declared.filter_map(|list| self.pages(step::FIRST_LISTING, list).next()).find(|page| {
            page.result().is_none() && page.reply.loss().is_none() && page.error_code() != Some(code::METHOD_NOT_FOUND)
        })
    }
}

/// The items as sorted text, without what may differ between two listings of the same things.
pub(super) fn canonical(items: &[&Value]) -> Vec<String> {
    let mut texts: Vec<_> = items
        .iter()
        .map(|&item| {
            let mut item = item.clone();
            normalize(&mut item);
            item.to_string()
        })
        .collect();
    texts.sort();
    texts
}

fn normalize(item: &mut Value) {
    let mut pending = vec![item];
    while let Some(value) = pending.pop() {
        match value {
            Value::Object(fields) => {
                fields.retain(|key, value| {
                    !is_handle(key) && key != "lastModified" && !(key == "size" && value.is_number())
                });
                fields.sort_keys();
                pending.extend(fields.values_mut());
            }
            Value::Array(values) => {
                // `required` and `enum` are sets, and are often built from one.
                if values.iter().all(Value::is_string) {
                    values.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
                }
                pending.extend(values);
            }
            _ => {}
        }
    }
}

/// An explicit handle, such as `stateHandle`, is how state is meant to travel, and may be minted anew.
fn is_handle(key: &str) -> bool {
    key.to_ascii_lowercase().ends_with("handle")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn order_and_handles_make_no_difference_but_content_does() {
        let one = [json!({"name": "a", "_meta": {"stateHandle": 1}, "required": ["x", "y"]}), json!({"name": "b"})];
        let same = [json!({"name": "b"}), json!({"required": ["y", "x"], "_meta": {"stateHandle": 2}, "name": "a"})];
        let of = |items: &[Value]| canonical(&items.iter().collect::<Vec<_>>());
        assert_eq!(of(&one), of(&same));
        assert_ne!(of(&one), of(&[one[0].clone(), json!({"name": "b", "title": "B"})]));
    }
}
