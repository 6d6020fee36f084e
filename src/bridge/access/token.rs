//! Checks a JSON Web Token against an issuer's public keys.

use aws_lc_rs::signature::{self, RsaParameters, RsaPublicKeyComponents, UnparsedPublicKey, VerificationAlgorithm};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use rustls::pki_types::SubjectPublicKeyInfoDer;
use rustls::pki_types::pem::PemObject;
use serde_json::Value;

use super::{Caller, Principal};
use crate::protocol::json::elements;

/// How far ahead of ours the issuer's clock may be, in seconds.
const CLOCK_SKEW: f64 = 60.0;

/// The public keys of an issuer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keys(Vec<Key>);

#[derive(Clone, Debug)]
struct Key {
    id: Option<String>,
    /// The one algorithm that the key is for, if it says.
    algorithm: Option<String>,
    material: Material,
}

#[derive(Clone, Debug)]
enum Material {
    Rsa(RsaPublicKeyComponents<Vec<u8>>),
    /// A point on a curve, or the DER form of any key.
    Encoded(Vec<u8>),
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    /// The issuer may have a new key, so it is worth fetching them again.
    NoKeyFits,
    Other(&'static str),
}

impl Keys {
    /// Reads a JSON Web Key Set, or public keys in PEM form.
    pub(crate) fn read(text: &str) -> Result<Self, &'static str> {
        let keys: Vec<_> = match serde_json::from_str::<Value>(text) {
            Ok(set) => elements(&set["keys"]).iter().filter_map(Key::from_jwk).collect(),
            Err(_) => SubjectPublicKeyInfoDer::pem_slice_iter(text.as_bytes())
                .flatten()
                .map(|der| Key { id: None, algorithm: None, material: Material::Encoded(der.to_vec()) })
                .collect(),
        };
        if keys.is_empty() {
            return Err("it holds no public signing key, either as a JSON Web Key Set or in PEM form");
        }
        Ok(Self(keys))
    }

    /// The claims of a token that one of the keys signed.
    pub(super) fn open(&self, token: &str) -> Result<Value, Flaw> {
        let malformed = || Flaw::Other("The token is not a JSON Web Token");
        let (signed, signature) = token.rsplit_once('.').ok_or_else(malformed)?;
        let (header, claims) = signed.split_once('.').ok_or_else(malformed)?;
        let object = |part| serde_json::from_slice::<Value>(&decode(part)?).ok().filter(Value::is_object);
        let (Some(header), Some(claims), Some(signature)) = (object(header), object(claims), decode(signature)) else {
            return Err(malformed());
        };
        if header.get("crit").is_some() {
            return Err(Flaw::Other("The token uses an extension that is not supported"));
        }
        let is_signed = self.0.iter().any(|key| key.has_signed(&header, signed.as_bytes(), &signature));
        if is_signed { Ok(claims) } else { Err(Flaw::NoKeyFits) }
    }
}

impl Key {
    fn from_jwk(jwk: &Value) -> Option<Self> {
        if jwk.get("use").is_some_and(|purpose| purpose != "sig") {
            return None;
        }
        let part = |name: &str| decode(jwk[name].as_str()?);
        let number = |name| Some(part(name)?.into_iter().skip_while(|&byte| byte == 0).collect());
        let material = match jwk["kty"].as_str()? {
            "RSA" => Material::Rsa(RsaPublicKeyComponents { n: number("n")?, e: number("e")? }),
            // The leading 4 marks a point that has both of its coordinates.
            "EC" => Material::Encoded([vec![4], part("x")?, part("y")?].concat()),
            "OKP" => Material::Encoded(part("x")?),
            _ => return None,
        };
        let text = |name: &str| jwk[name].as_str().map(str::to_owned);
        Some(Self { id: text("kid"), algorithm: text("alg"), material })
    }

    fn has_signed(&self, header: &Value, signed: &[u8], signature: &[u8]) -> bool {
        let name = header["alg"].as_str().unwrap_or_default();
        let is_other_key = self.id.as_deref().zip(header["kid"].as_str()).is_some_and(|(own, named)| own != named);
        if is_other_key || self.algorithm.as_ref().is_some_and(|own| own != name) {
            return false;
        }
        match &self.material {
            Material::Rsa(key) => rsa_algorithm(name).is_some_and(|rsa| key.verify(rsa, signed, signature).is_ok()),
            Material::Encoded(key) => algorithm(name)
                .is_some_and(|algorithm| UnparsedPublicKey::new(algorithm, key).verify(signed, signature).is_ok()),
        }
    }
}

/// Only public-key algorithms are known, so neither `none` nor a shared secret can pass.
fn algorithm(name: &str) -> Option<&'static dyn VerificationAlgorithm> {
    Some(match name {
        "ES256" => &signature::ECDSA_P256_SHA256_FIXED,
        "ES384" => &signature::ECDSA_P384_SHA384_FIXED,
        "EdDSA" | "Ed25519" => &signature::ED25519,
        _ => rsa_algorithm(name)?,
    })
}

fn rsa_algorithm(name: &str) -> Option<&'static RsaParameters> {
    Some(match name {
        "RS256" => &signature::RSA_PKCS1_2048_8192_SHA256,
        "RS384" => &signature::RSA_PKCS1_2048_8192_SHA384,
        "RS512" => &signature::RSA_PKCS1_2048_8192_SHA512,
        "PS256" => &signature::RSA_PSS_2048_8192_SHA256,
        _ => return None,
    })
}

fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64_URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).ok()
}

/// The caller that signed `claims` describe, if they are for this server and hold at the time `now`.
pub(super) fn caller(claims: &Value, issuer: &str, audience: &str, now: u64) -> Result<Caller, &'static str> {
    if claims["iss"] != issuer {
        return Err("The token is from another issuer");
    }
    if claims["aud"] != audience && !elements(&claims["aud"]).iter().any(|named| named == audience) {
        return Err("The token is for another audience");
    }
    let expires = claims["exp"].as_f64().ok_or("The token has no expiry")? as u64;
    if expires <= now {
        return Err("The token has expired");
    }
    if claims["nbf"].as_f64().is_some_and(|start| start > now as f64 + CLOCK_SKEW) {
        return Err("The token is not valid yet");
    }
    let subject = claims["sub"].as_str().filter(|subject| !subject.is_empty()).ok_or("The token has no subject")?;
    // Issuers differ in the claim's name, and in whether it is one string or a list.
    let granted =
        [&claims["scope"], &claims["scp"]].into_iter().flat_map(|claim| elements(claim).iter().chain([claim]));
    let scopes = granted.filter_map(Value::as_str).flat_map(str::split_whitespace).map(str::to_owned).collect();
    Ok(Caller { principal: Principal::new(issuer, subject), scopes, expires: Some(expires) })
}
