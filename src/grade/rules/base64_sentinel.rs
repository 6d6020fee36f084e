//! Values that a header cannot carry are encoded.

use super::mirrors::{self, Mirror};
use super::turn::{Mark, RIGHT, Turn, quote, wrong};
use super::{Check, MUST};
use crate::finding::Rule;

pub(in crate::grade) static CHECK: Check = Check {
    rule: Rule {
        id: "client-base64-sentinel",
        title: "Unsafe header values use the base64 form",
        sep: Some(2243),
        spec: "basic/transports/streamable-http#value-encoding",
        expected: "A value with non-ASCII or control characters, with space at either end, or that looks encoded already, is sent as `=?base64?…?=`.",
        remediation: "Encode its UTF-8 bytes in standard base64 with padding, between the lower-case markers. This holds for `Mcp-Name` too.",
        details: "HTTP trims, mangles or refuses such values, and the server then finds that header and body differ.",
        ..MUST
    },
    http_only: true,
    exercise: "Call `encode_headers`, and get the prompt `grüße`.",
    mark,
};

fn mark(turn: &Turn) -> Option<Mark> {
    let mirrors = mirrors::name(turn.request()?).into_iter().chain(mirrors::parameters(turn));
    let encoded: Vec<_> = mirrors.filter(Mirror::needs_encoding).collect();
    let Some(mirror) = encoded.iter().find(|mirror| !mirror.matches()) else {
        return encoded.first().and(RIGHT);
    };
    let (found, wanted) = (quote(mirror.found?), quote(mirror.wanted.as_ref()?));
    wrong(format!("`{}` is {found}, which is not the base64 form of {wanted}.", mirror.header))
}
