//! Keeps web pages away from the grader, and the client's credentials out of the transcript.

use std::net::IpAddr;

use hyper::header::{HOST, HeaderMap, ORIGIN};
use url::Url;

use crate::grade::Recorder;
use crate::protocol::address::is_loopback;
use crate::protocol::header;
use crate::transcript::Headers;

/// Sent by every HTTP library, and of no interest to a rule.
const ORDINARY: [&str; 9] =
    ["host", "origin", "user-agent", "connection", "content-", "accept-", "sec-", "transfer-encoding", "cache-control"];

pub(super) struct Guard {
    pub(super) address: IpAddr,
    /// Beyond those on this machine.
    pub(super) origins: Vec<Url>,
}

impl Guard {
    /// A page that has rebound its own name to this machine gives itself away by `Origin` or by `Host`.
    pub(super) fn admits(&self, headers: &HeaderMap) -> bool {
        let as_url = |name, scheme| {
            headers.get_all(name).iter().map(move |value| Url::parse(&format!("{scheme}{}", value.to_str().ok()?)).ok())
        };
        let is_allowed =
            |url: Url| is_loopback(&url) || self.origins.iter().any(|known| known.origin() == url.origin());
        as_url(ORIGIN, "").all(|origin| origin.is_some_and(is_allowed))
            && (!self.address.is_loopback()
                || as_url(HOST, "http://").all(|host| host.as_ref().is_some_and(is_loopback)))
    }
}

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

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(address: &str, name: &'static str, value: &str) -> bool {
        let guard = Guard { address: address.parse().unwrap(), origins: vec!["https://app.test".parse().unwrap()] };
        guard.admits(&HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]))
    }

    #[test]
    fn only_local_and_named_origins_are_admitted() {
        for origin in ["http://localhost:6274", "http://[::1]", "https://app.test"] {
            assert!(admits("127.0.0.1", "origin", origin), "{origin}");
        }
        for origin in ["null", "http://app.test", "http://localhost.other.test", "http://127.0.0.1@other.test"] {
            assert!(!admits("127.0.0.1", "origin", origin), "{origin}");
        }
    }

    #[test]
    fn a_foreign_host_is_refused_only_on_loopback() {
        assert!(!admits("127.0.0.1", "host", "other.test:80"));
        assert!(admits("0.0.0.0", "host", "other.test:80"));
    }
}
