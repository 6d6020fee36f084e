//! The two things that a client reads from a 401: the challenge, and where the metadata may be.

use url::Url;

use super::address::web_url;

const RESOURCE_SUFFIX: &str = "oauth-protected-resource";
const OAUTH_SUFFIX: &str = "oauth-authorization-server";
const OPENID_SUFFIX: &str = "openid-configuration";

/// One challenge of a `WWW-Authenticate` header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Challenge {
    scheme: String,
    parameters: Vec<(String, String)>,
}

impl Challenge {
    /// Lenient, as clients are: unquoted URLs and missing commas are both common.
    pub(crate) fn parse_all(header: &str) -> Vec<Self> {
        let is_separator = |c: char| c == ',' || c.is_whitespace();
        let (mut challenges, mut rest) = (Vec::<Self>::new(), header.trim_start_matches(is_separator));
        while !rest.is_empty() {
            let (word, after) = rest.split_at(rest.find(|c| is_separator(c) || c == '=').unwrap_or(rest.len()));
            rest = after;
            if let Some(text) = after.trim_start().strip_prefix('=').map(str::trim_start) {
                let value;
                (value, rest) = read_value(text);
                challenges.last_mut().into_iter().for_each(|last| last.parameters.push((word.into(), value.clone())));
            } else {
                challenges.push(Self { scheme: word.to_owned(), parameters: Vec::new() });
            }
            rest = rest.trim_start_matches(is_separator);
        }
        challenges
    }

    pub(crate) fn is_bearer(&self) -> bool {
        self.scheme.eq_ignore_ascii_case("Bearer")
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

/// A quoted string or a bare word, and what follows it.
fn read_value(text: &str) -> (String, &str) {
    let Some(quoted) = text.strip_prefix('"') else {
        let (value, rest) = text.split_at(text.find(|c: char| c == ',' || c.is_whitespace()).unwrap_or(text.len()));
        return (value.to_owned(), rest);
    };
    let (mut value, mut characters) = (String::new(), quoted.chars());
    while let Some(character) = characters.next().filter(|&character| character != '"') {
        value.extend(if character == '\\' { characters.next() } else { Some(character) });
    }
    (value, characters.as_str())
}

/// Where a client looks for the metadata of the server at `endpoint`, in order.
pub(crate) fn resource_metadata_urls(endpoint: &Url) -> Vec<Url> {
    let root = format!("/.well-known/{RESOURCE_SUFFIX}");
    let path = endpoint.path();
    at_origin(endpoint, [format!("{root}{}", path.trim_end_matches('/')), format!("{root}{path}"), root])
}

/// Where a client looks for the metadata of `issuer`, in order.
pub(crate) fn issuer_metadata_urls(issuer: &Url) -> Vec<Url> {
    let path = issuer.path().trim_end_matches('/');
    let inserted = |suffix| format!("/.well-known/{suffix}{path}");
    at_origin(issuer, [inserted(OAUTH_SUFFIX), inserted(OPENID_SUFFIX), format!("{path}/.well-known/{OPENID_SUFFIX}")])
}

fn at_origin(url: &Url, paths: [String; 3]) -> Vec<Url> {
    let origin = url.origin().ascii_serialization();
    let mut urls = Vec::new();
    for url in paths.iter().filter_map(|path| web_url(&format!("{origin}{path}"))) {
        if !urls.contains(&url) {
            urls.push(url);
        }
    }
    urls
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_challenge_is_read_among_others_however_it_is_quoted() {
        let header =
            r#"Basic realm="a, Bearer scope=\"no\"", bearer SCOPE = "a b" resource_metadata=https://x.test/m?a=1,DPoP"#;
        let challenges = Challenge::parse_all(header);
        assert_eq!(challenges.iter().map(Challenge::is_bearer).collect::<Vec<_>>(), [false, true, false]);
        assert_eq!(challenges[1].get("scope"), Some("a b"));
        assert_eq!(challenges[1].get("resource_metadata"), Some("https://x.test/m?a=1"));
    }

    #[test]
    fn metadata_is_sought_in_the_order_of_the_specification_and_without_credentials() {
        let texts =
            |urls: Vec<Url>| urls.iter().map(|url| url.as_str().replace("https://x.test", "")).collect::<Vec<_>>();
        let url = "https://ann:secret@x.test/a?key=secret".parse().unwrap();
        assert_eq!(
            texts(resource_metadata_urls(&url)),
            ["/.well-known/oauth-protected-resource/a", "/.well-known/oauth-protected-resource"]
        );
        assert_eq!(
            texts(issuer_metadata_urls(&url)),
            [
                "/.well-known/oauth-authorization-server/a",
                "/.well-known/openid-configuration/a",
                "/a/.well-known/openid-configuration"
            ]
        );
        assert_eq!(issuer_metadata_urls(&"https://x.test".parse().unwrap()).len(), 2);
    }

    proptest! {
        #[test]
        fn any_header_is_read_to_its_end_and_any_quoted_value_survives(noise in r#"[a=," \\é]{0,24}"#, value in any::<String>()) {
            prop_assert!(Challenge::parse_all(&noise).len() <= noise.len());
            let header = format!("Bearer scope=\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""));
            let challenges = Challenge::parse_all(&header);
            prop_assert_eq!(challenges[0].get("scope"), Some(value.as_str()));
        }
    }
}
