//! Keeps web pages away from an endpoint.

use std::net::IpAddr;

use hyper::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_REQUEST_HEADERS, ACCESS_CONTROL_REQUEST_METHOD, HOST, HeaderMap,
    HeaderValue, ORIGIN, VARY,
};
use url::Url;

use crate::protocol::address::is_loopback;

pub(crate) struct Guard {
    pub(crate) address: IpAddr,
    /// Beyond those on this machine. A proxy in front may also pass on the host name of one of them.
    pub(crate) origins: Vec<Url>,
}

impl Guard {
    /// A page that has rebound its own name to this machine gives itself away by `Origin` or by `Host`.
    pub(crate) fn admits(&self, headers: &HeaderMap) -> bool {
        let as_urls = |name, scheme| {
            headers.get_all(name).iter().map(move |value| Url::parse(&format!("{scheme}{}", value.to_str().ok()?)).ok())
        };
        let is_own_origin =
            |url: Url| is_loopback(&url) || self.origins.iter().any(|known| known.origin() == url.origin());
        let is_own_host = |url: Url| is_loopback(&url) || self.origins.iter().any(|known| known.host() == url.host());
        as_urls(ORIGIN, "").all(|origin| origin.is_some_and(is_own_origin))
            && (!self.address.is_loopback() || as_urls(HOST, "http://").all(|host| host.is_some_and(is_own_host)))
    }
}

/// The headers that let a page which the guard has admitted make its request and read the reply.
pub(crate) fn cross_origin_grants(request: &HeaderMap) -> HeaderMap {
    let mut grants = HeaderMap::new();
    if !request.contains_key(ORIGIN) {
        return grants;
    }
    for (asked, granted) in [
        (ORIGIN, ACCESS_CONTROL_ALLOW_ORIGIN),
        (ACCESS_CONTROL_REQUEST_HEADERS, ACCESS_CONTROL_ALLOW_HEADERS),
        (ACCESS_CONTROL_REQUEST_METHOD, ACCESS_CONTROL_ALLOW_METHODS),
    ] {
        grants.extend(request.get(asked).map(|value| (granted, value.clone())));
    }
    grants.insert(ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("Mcp-Session-Id, WWW-Authenticate"));
    grants.insert(VARY, HeaderValue::from_static("Origin"));
    grants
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
        assert!(admits("127.0.0.1", "host", "app.test"));
        assert!(admits("0.0.0.0", "host", "other.test:80"));
    }
}
