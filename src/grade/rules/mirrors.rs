//! The headers that a request's body calls for, beside those that it came with.

use super::turn::{Turn, quote};
use crate::grade::offer::tools;
use crate::protocol::header;
use crate::transcript::Sent;

pub(super) struct Mirror<'a> {
    pub(super) header: String,
    /// The value in the body, unless it is absent or null.
    pub(super) wanted: Option<String>,
    pub(super) found: Option<&'a str>,
    is_number: bool,
}

impl Mirror<'_> {
    /// Whether the header is there, and has to be in the base64 form.
    pub(super) fn needs_encoding(&self) -> bool {
        self.found.is_some() && self.wanted.as_ref().is_some_and(|wanted| header::encode(wanted) != *wanted)
    }

    /// Whether the header stands for the value in the body. As on a server, `42.0` is `42`.
    pub(super) fn matches(&self) -> bool {
        let (Some(wanted), Some(found)) = (&self.wanted, self.found) else {
            return self.wanted.is_none() && self.found.is_none();
        };
        // A tab inside a value is both legal in a header and a control character, so either form will do.
        let is_legal = found.bytes().all(|byte| byte == b'\t' || (b' '..=b'~').contains(&byte));
        let same_number = |found: &str| self.is_number && found.parse::<f64>().ok() == wanted.parse().ok();
        is_legal && header::decode(found).is_some_and(|found| found == *wanted || same_number(&found))
    }

    /// What is wrong, apart from the encoding, which has a rule of its own.
    pub(super) fn mismatch(&self) -> Option<String> {
        let name = &self.header;
        match (&self.wanted, self.found) {
            _ if self.matches() || self.needs_encoding() => None,
            (Some(wanted), Some(found)) => {
                Some(format!("`{name}` is {}, and the body has {}.", quote(found), quote(wanted)))
            }
            (Some(_), None) => Some(format!("The `{name}` header is missing.")),
            (None, _) => Some(format!("`{name}` was sent although its argument is absent or null.")),
        }
    }
}

/// `Mcp-Name`, for a request that has a name to mirror.
pub(super) fn name(sent: &Sent) -> Option<Mirror<'_>> {
    let wanted = sent.params()[header::name_field(sent.method())?].as_str()?.to_owned();
    let found = sent.headers.get(header::NAME);
    Some(Mirror { header: header::NAME.to_owned(), wanted: Some(wanted), found, is_number: false })
}

/// The `Mcp-Param-*` headers of a call to a tool that is always listed.
pub(super) fn parameters<'a>(turn: &Turn<'a>) -> Vec<Mirror<'a>> {
    let Some(sent) = turn.request() else { return Vec::new() };
    let Some(tool) = tools::called(sent).filter(|tool| tool.scenario.is_none()) else { return Vec::new() };
    let arguments = &sent.params()["arguments"];
    let mirror = |mirrored: header::Mirrored| Mirror {
        wanted: mirrored.value(arguments),
        found: sent.headers.get(&mirrored.header),
        is_number: mirrored.path.iter().fold(arguments, |value, name| &value[*name]).is_number(),
        header: mirrored.header,
    };
    header::mirrored(&tool.input_schema).into_iter().map(mirror).collect()
}
