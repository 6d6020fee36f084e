//! Keeps the client's credentials out of the transcript.

use hyper::header::HeaderMap;

use crate::grade::Recorder;
use crate::protocol::header;
use crate::transcript::Headers;

/// Sent by every HTTP library, and of no interest to a rule.
const ORDINARY: [&str; 9] =
    ["host", "origin", "user-agent", "connection", "content-", "accept-", "sec-", "transfer-encoding", "cache-control"];

/// The headers that rules read. Whatever else might be a secret goes to the recorder, to be redacted.
pub(super) fn sift(headers: &HeaderMap, query: Option<&str>, recorder: &mut Recorder) -> Headers {
    let mut kept = Headers::default();
    for name in headers.keys() {
        let values = headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        let (name, value) = (name.as_str(), values.collect::<Vec<_>>().join(", "));
        let is_handle =
            [header::SESSION_ID, header::LAST_EVENT_ID].iter().any(|known| known.eq_ignore_ascii_case(name));
        if is_handle {
            kept.set(name, "");
            recorder.keep_credential(name, &value);
        } else if name == "accept" || name.starts_with("mcp-") {
            kept.set(name, &value);
        } else if !ORDINARY.iter().any(|prefix| name.starts_with(prefix)) {
            recorder.keep_credential(name, &value);
        }
    }
    for (name, value) in url::form_urlencoded::parse(query.unwrap_or_default().as_bytes()) {
        recorder.keep_credential(&name, &value);
    }
    kept
}
