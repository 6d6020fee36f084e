//! Turns a value into text that only the holder of a key can read, or change without notice.

use aws_lc_rs::aead::{AES_256_GCM_SIV, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// Starts every sealed text, so that a later format can be told from this one.
const PREFIX: &str = "v1.";

pub(super) struct Sealer(LessSafeKey);

impl Sealer {
    /// `secret` comes from [`random_hex`].
    pub(super) fn new(secret: &str) -> Self {
        let key = UnboundKey::new(&AES_256_GCM_SIV, &Sha256::digest(secret)).expect("a digest is as long as a key");
        Self(LessSafeKey::new(key))
    }

    /// The text opens only with the same `context`, which it does not contain.
    pub(super) fn seal(&self, value: &impl Serialize, context: &str) -> String {
        let nonce = random::<NONCE_LEN>();
        let mut bytes = serde_json::to_vec(value).expect("the bridge's own types are JSON");
        let sealing = self.0.seal_in_place_append_tag(Nonce::from(&nonce), Aad::from(context), &mut bytes);
        sealing.expect("a message is far below the cipher's limit");
        bytes.extend(nonce);
        format!("{PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(bytes))
    }

    /// Every failure looks the same, so that a forger learns nothing.
    pub(super) fn open<T: DeserializeOwned>(&self, text: &str, context: &str) -> Option<T> {
        let mut bytes = BASE64_URL_SAFE_NO_PAD.decode(text.strip_prefix(PREFIX)?).ok()?;
        let (sealed, nonce) = bytes.split_last_chunk_mut::<NONCE_LEN>()?;
        serde_json::from_slice(self.0.open_in_place(Nonce::from(&*nonce), Aad::from(context), sealed).ok()?).ok()
    }
}

/// `BYTES` random bytes, in hexadecimal.
pub(super) fn random_hex<const BYTES: usize>() -> String {
    random::<BYTES>().iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(super) fn sha256_hex(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    aws_lc_rs::rand::fill(&mut bytes).expect("the system has randomness");
    bytes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn only_the_same_text_key_and_context_open(value in any::<String>(), place in any::<prop::sample::Index>()) {
            let sealer = Sealer::new("one");
            let mut text = sealer.seal(&value, "ann");
            prop_assert_eq!(sealer.open(&text, "ann"), Some(value));
            prop_assert_eq!(sealer.open::<String>(&text, "bob"), None);
            prop_assert_eq!(Sealer::new("two").open::<String>(&text, "ann"), None);
            let at = place.index(text.len());
            prop_assert_eq!(sealer.open::<String>(&text[..at], "ann"), None);
            text.replace_range(at..=at, if &text[at..=at] == "A" { "B" } else { "A" });
            prop_assert_eq!(sealer.open::<String>(&text, "ann"), None);
        }
    }
}
