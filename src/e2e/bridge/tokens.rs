//! An issuer of signed tokens.

use std::time::{SystemTime, UNIX_EPOCH};

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::support::project::Project;

pub(super) const ISSUER: &str = "https://login.test";
pub(super) const AUDIENCE: &str = "notes";

pub(super) struct Issuer {
    key: EcdsaKeyPair,
    keys_file: String,
    _folder: Project,
}

impl Issuer {
    pub(super) fn new() -> Self {
        let (key, folder) = (EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap(), Project::new(&[]));
        let issuer = Self { key, keys_file: folder.path("keys.json").display().to_string(), _folder: folder };
        std::fs::write(&issuer.keys_file, issuer.key_set()).unwrap();
        issuer
    }

    pub(super) fn key_set(&self) -> String {
        let (x, y) = self.key.public_key().as_ref()[1..].split_at(32);
        json!({"keys": [{"kty": "EC", "crv": "P-256", "x": encode(x), "y": encode(y)}]}).to_string()
    }

    pub(super) fn flags(&self) -> [&str; 6] {
        ["--issuer", ISSUER, "--audience", AUDIENCE, "--keys", &self.keys_file]
    }

    /// A good token for `subject`, but for the claims in `changes`.
    pub(super) fn token(&self, subject: &str, changes: Value) -> String {
        signed("ES256", subject, changes, |text| self.key.sign(&SystemRandom::new(), text).unwrap().as_ref().to_vec())
    }
}

pub(super) fn signed(algorithm: &str, subject: &str, changes: Value, sign: impl Fn(&[u8]) -> Vec<u8>) -> String {
    let mut claims = json!({"iss": ISSUER, "aud": AUDIENCE, "sub": subject, "exp": now() + 3600});
    claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let text = format!("{}.{}", encode(json!({"alg": algorithm}).to_string()), encode(claims.to_string()));
    format!("{text}.{}", encode(sign(text.as_bytes())))
}

pub(super) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}

pub(super) fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}
