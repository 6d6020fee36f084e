//! Which changes a client wants to hear of: the filter of `subscriptions/listen`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{notification, set_meta};
use crate::protocol::json::elements;
use crate::protocol::{List, message, meta, method};

const LISTS: [List; 3] = [List::Tools, List::Prompts, List::Resources];

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::bridge) struct Filter {
    pub(in crate::bridge) lists: Vec<List>,
    pub(in crate::bridge) uris: BTreeSet<String>,
}

impl Filter {
    pub(in crate::bridge) fn read(filter: &Value) -> Self {
        let uris = elements(&filter["resourceSubscriptions"]).iter().filter_map(Value::as_str);
        Self {
            lists: LISTS.into_iter().filter(|list| filter[list.filter_field()] == true).collect(),
            uris: uris.map(str::to_owned).collect(),
        }
    }

    /// What an old client hears of: every list, and the resources that it subscribed to.
    pub(in crate::bridge) fn of_session(uris: BTreeSet<String>) -> Self {
        Self { lists: LISTS.to_vec(), uris }
    }

    /// The part that a server with these capabilities can announce.
    pub(in crate::bridge) fn within(&self, capabilities: &Value) -> Self {
        let mut granted = self.clone();
        granted.lists.retain(|list| capabilities[list.capability()]["listChanged"] == true);
        if capabilities["resources"]["subscribe"] != true {
            granted.uris.clear();
        }
        granted
    }

    pub(in crate::bridge) fn to_json(&self) -> Value {
        let mut filter = json!({});
        for list in &self.lists {
            filter[list.filter_field()] = json!(true);
        }
        if !self.uris.is_empty() {
            filter["resourceSubscriptions"] = json!(self.uris);
        }
        filter
    }

    pub(in crate::bridge) fn admits(&self, change: &Value) -> bool {
        if message::method(change) != method::RESOURCE_UPDATED {
            return self.lists.iter().any(|list| list.change_notification() == message::method(change));
        }
        // A server may name a part of the resource that was subscribed to.
        let updated = change["params"]["uri"].as_str().unwrap_or_default();
        self.uris.iter().any(|uri| match updated.strip_prefix(uri.as_str()) {
            Some(rest) => rest.is_empty() || uri.ends_with('/') || rest.starts_with(['/', '#', '?']),
            None => false,
        })
    }

    pub(in crate::bridge) fn acknowledgment(&self) -> Value {
        notification(method::ACKNOWLEDGED, json!({"notifications": self.to_json()}))
    }

    /// What to announce after a gap in which changes may have been missed.
    pub(in crate::bridge) fn everything_changed(&self) -> Vec<Value> {
        let lists = self.lists.iter().map(|list| notification(&list.change_notification(), json!({})));
        let resources = self.uris.iter().map(|uri| notification(method::RESOURCE_UPDATED, json!({"uri": uri})));
        lists.chain(resources).collect()
    }
}

/// Marks a notification as belonging to the listen request with this id.
pub(in crate::bridge) fn tagged(mut notification: Value, id: &Value) -> Value {
    set_meta(&mut notification["params"], meta::SUBSCRIPTION_ID, id.clone());
    notification
}
