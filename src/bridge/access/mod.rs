//! Who a caller is, and what they may do.

mod authorizer;
mod policy;
mod token;

use std::rc::Rc;

pub(crate) use authorizer::{Authorization, KeySource};
pub(super) use authorizer::{Authorizer, Rejection};
pub(super) use policy::Denial;
pub(crate) use policy::{Policy, Rule};
pub(crate) use token::Keys;

/// The user behind a request. Without authorization, all callers are the same one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Principal(Option<Rc<str>>);

impl Principal {
    /// An issuer is a URL, so it holds no space, and no two pairs give the same name.
    fn new(issuer: &str, subject: &str) -> Self {
        Self(Some(format!("{issuer} {subject}").into()))
    }

    /// `None` without authorization.
    pub(super) fn name(&self) -> Option<&str> {
        self.0.as_deref()
    }
}

/// What one request's token says.
#[derive(Clone, Debug, Default)]
pub(super) struct Caller {
    pub(super) principal: Principal,
    pub(super) scopes: Vec<String>,
    /// In seconds since 1970.
    pub(super) expires: Option<u64>,
}
