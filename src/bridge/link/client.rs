//! The HTTP client with which the bridge reaches a server, an issuer or a collector.

use std::error::Error;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Certificate, Client, Response};

use crate::transport::Endpoint;

pub(super) const CONNECT_PATIENCE: Duration = Duration::from_secs(10);

/// A header that HTTP cannot carry is left out, and the server then says what is missing.
pub(super) fn set(headers: &mut HeaderMap, name: &str, value: &str) {
    if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
        headers.insert(name, value);
    }
}

/// A client that sends the endpoint's headers, and that never repeats a request or follows a redirect.
pub(in crate::bridge) fn http_client(endpoint: &Endpoint) -> Result<Client, String> {
    let mut headers = HeaderMap::new();
    for (name, value) in endpoint.headers.iter() {
        set(&mut headers, name, value);
    }
    let mut builder = Client::builder()
        .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
        .default_headers(headers)
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .connect_timeout(CONNECT_PATIENCE)
        // Common servers close an idle connection after five seconds, and a call sent just then would be lost.
        .pool_idle_timeout(Duration::from_secs(3));
    if endpoint.is_loopback() {
        builder = builder.no_proxy();
    }
    builder = match &endpoint.authorities {
        Some(pem) => builder.tls_certs_only(Certificate::from_pem_bundle(pem).map_err(|error| root_cause(&error))?),
        None if endpoint.url.scheme() == "http" => builder.tls_certs_only([]),
        None => builder,
    };
    builder.build().map_err(|error| root_cause(&error))
}

pub(in crate::bridge) async fn read_body(mut response: Response, limit: usize) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| root_cause(&error))? {
        body.extend_from_slice(&chunk);
        if body.len() > limit {
            return Err(format!("it sent a message of more than {} MB", limit >> 20));
        }
    }
    Ok(body)
}

/// reqwest's own message quotes the URL, which may hold a key.
pub(in crate::bridge) fn root_cause(error: &reqwest::Error) -> String {
    let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
    root.map_or_else(|| "the request failed".to_owned(), ToString::to_string)
}
