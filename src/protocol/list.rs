//! The four paginated lists that a server may offer.

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum List {
    Tools,
    Prompts,
    Resources,
    Templates,
}

impl List {
    pub(crate) const ALL: [Self; 4] = [Self::Tools, Self::Prompts, Self::Resources, Self::Templates];

    pub(crate) fn from_method(method: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|list| list.method() == method)
    }

    pub(crate) fn method(self) -> &'static str {
        match self {
            Self::Tools => "tools/list",
            Self::Prompts => "prompts/list",
            Self::Resources => "resources/list",
            Self::Templates => "resources/templates/list",
        }
    }

    /// The field of the result that holds the items.
    pub(crate) fn field(self) -> &'static str {
        match self {
            Self::Templates => "resourceTemplates",
            other => other.capability(),
        }
    }

    /// The server capability that announces this list.
    pub(crate) fn capability(self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Prompts => "prompts",
            Self::Resources | Self::Templates => "resources",
        }
    }

    /// The notification that says this list has changed.
    pub(crate) fn change_notification(self) -> String {
        format!("notifications/{}/list_changed", self.capability())
    }

    /// The field of a `subscriptions/listen` filter that asks for that notification.
    pub(crate) fn filter_field(self) -> String {
        format!("{}ListChanged", self.capability())
    }

    /// The name, URI or URI template that identifies `item`; empty when it has none.
    pub(crate) fn identity(self, item: &Value) -> &str {
        let field = match self {
            Self::Tools | Self::Prompts => "name",
            Self::Resources => "uri",
            Self::Templates => "uriTemplate",
        };
        item[field].as_str().unwrap_or_default()
    }

    /// The items on one page.
    pub(crate) fn items(self, result: &Value) -> &[Value] {
        super::json::elements(&result[self.field()])
    }
}
