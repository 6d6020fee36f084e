//! The secrets in a target, and a name for it that shows none of them.

use url::Url;

use super::Target;
use crate::finding::{MASK, Redactor};
use crate::process::Launch;

const SECRET_WORDS: [&str; 11] =
    ["token", "secret", "key", "password", "passwd", "passphrase", "auth", "credential", "cookie", "dsn", "bearer"];

impl Target {
    /// Knows the values given for this target, and those of inherited variables named like secrets.
    pub(crate) fn redactor(&self) -> Redactor {
        let mut redactor = Redactor::default();
        for (name, value) in std::env::vars_os() {
            if is_secret_name(&name.to_string_lossy()) && value.len() >= 8 {
                redactor.add(&value.to_string_lossy());
            }
        }
        if let Self::Http(endpoint) = self {
            add_url_secrets(&mut redactor, &endpoint.url);
            for (name, value) in endpoint.headers.iter() {
                add_setting(&mut redactor, name, value);
                // A server is as likely to quote the token without its scheme, or one cookie of several.
                value.split([' ', ';', '=']).skip(1).for_each(|part| add_setting(&mut redactor, name, part));
            }
        }
        if let Some(launch) = self.launch() {
            add_launch(&mut redactor, launch);
        }
        redactor
    }

    /// The URL or the command, fit to be shown.
    pub(crate) fn label(&self) -> String {
        let redactor = self.redactor();
        redactor.scrub(&match self {
            Self::Stdio(launch) => launch.masked_command_line(&redactor),
            Self::Http(endpoint) => {
                let url = &endpoint.url;
                let query = url.query_pairs().map(|(name, value)| match value.is_empty() {
                    true => MASK.to_owned(),
                    false => format!("{name}={MASK}"),
                });
                let query = query.collect::<Vec<_>>().join("&");
                let separator = if query.is_empty() { "" } else { "?" };
                format!("{}{}{separator}{query}", url.origin().ascii_serialization(), url.path())
            }
        })
    }
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word)) || name.split(['_', '-']).any(|w| w == "pass" || w == "pat")
}

/// Masking an ordinary word, as in `MODE=server`, would garble every message that uses it.
fn add_setting(redactor: &mut Redactor, name: &str, value: &str) {
    let is_word = value.len() <= 11 && value.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_secret_name(name) || !is_word {
        redactor.add(value);
    }
}

pub(crate) fn add_url_secrets(redactor: &mut Redactor, url: &Url) {
    for credential in [url.username(), url.password().unwrap_or_default()] {
        redactor.add(credential);
        let encoded = credential.replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
        url::form_urlencoded::parse(encoded.as_bytes()).for_each(|(decoded, _)| redactor.add(&decoded));
    }
    url.query_pairs().for_each(|(name, value)| add_setting(redactor, &name, &value));
    // Some hosts put the key in the path.
    let is_key = |part: &&str| part.len() >= 20 && part.bytes().filter(u8::is_ascii_digit).count() >= 3;
    url.path_segments().into_iter().flatten().filter(is_key).for_each(|part| redactor.add(part));
}

fn add_launch(redactor: &mut Redactor, launch: &Launch) {
    launch.env.iter().for_each(|(name, value)| add_setting(redactor, name, value));
    for (previous, word) in launch.words().zip(&launch.args) {
        if previous.starts_with('-') && !previous.contains('=') && is_secret_name(previous) && !word.starts_with('-') {
            redactor.add(word);
        }
        if let Some(url) = Url::parse(word).ok().filter(Url::has_host) {
            add_url_secrets(redactor, &url);
        } else if let Some((_, value)) = word.split_once(['=', ':']).filter(|(name, _)| is_secret_name(name)) {
            redactor.add(value.trim());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transport::Endpoint;

    #[test]
    fn a_url_is_named_without_its_credentials() {
        let url = "https://ann:p%40ssword@example.test/s/k3y0k3y0k3y0k3y0k3y0/mcp?k=abc&opaque";
        let target = Target::Http(Endpoint::new(url.parse().unwrap()));
        assert_eq!(target.label(), "https://example.test/s/[redacted]/mcp?k=[redacted]&[redacted]");
        assert_eq!(target.redactor().scrub("p@ssword"), MASK);
    }

    #[test]
    fn quoting_does_not_hide_a_secret_from_the_mask() {
        let target = Target::Stdio(Launch::new(["s", "--password", "it's $wordfish", "--db=a b"]));
        assert_eq!(target.label(), "s --password [redacted] --db='a b'");
    }

    #[test]
    fn a_command_is_named_without_its_secrets() {
        let mut launch =
            Launch::new(["node", "server.js", "--api-key", "swordfish", "--pat=marlin", "--port", "30000"]);
        launch.env = vec![("MODE".into(), "server".into()), ("DB".into(), "s3cr3t".into())];
        let target = Target::Stdio(launch);
        assert_eq!(target.label(), "node server.js --api-key [redacted] --pat=[redacted] --port 30000");
        assert_eq!(target.redactor().scrub("the server saw s3cr3t"), "the server saw [redacted]");
    }
}
