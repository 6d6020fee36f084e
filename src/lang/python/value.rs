//! What an expression is known to hold.

use super::Node;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    Unknown,
    Text,
    /// A number or another built-in value that holds nothing of interest.
    Plain,
    /// Something from outside the project, named by the way to it. `()` is a call or an instance and `[]` an
    /// element, as in `mcp.ClientSession().list_tools().tools[]`.
    External(String),
    /// A module or package of the project, by its path without an ending.
    Module(String),
    Class(Node<'a>),
    Function(Node<'a>),
    Instance(Node<'a>),
    /// A collection of these.
    Many(Box<Value<'a>>),
}

impl Value<'_> {
    pub(crate) fn is_known(&self) -> bool {
        match self {
            Self::Many(element) => element.is_known(),
            other => *other != Self::Unknown,
        }
    }

    pub(super) fn many(self) -> Self {
        Self::Many(Box::new(self))
    }

    pub(super) fn element(self) -> Self {
        match self {
            Self::Many(element) => *element,
            Self::External(path) => Self::External(path + "[]"),
            Self::Text => Self::Text,
            _ => Self::Unknown,
        }
    }

    pub(super) fn first_known(values: impl IntoIterator<Item = Self>) -> Self {
        values.into_iter().find(Self::is_known).unwrap_or(Self::Unknown)
    }
}
