//! Tokens, users and rules.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair, RSA_PKCS1_SHA256, RsaKeyPair};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;
use serde_json::{Value, json};

use super::harness::{Mock, Site, wait_until};
use super::tokens::{AUDIENCE, ISSUER, Issuer, encode, now, signed};
use super::wire::{Client, tool};
use crate::support::run::mcp_migrate;
use crate::support::testdata;
use crate::support::toolchain::require;

#[test]
fn only_a_current_token_of_the_issuer_for_this_audience_passes() {
    require!("python3");
    let (mock, issuer) = (Mock::new(), Issuer::new());
    let bridge = mock.bridge(&issuer.flags());
    let list = |token: &str| bridge.client().with_token(token).request("tools/list", json!({}));
    assert_eq!(list(&issuer.token("ann", json!({"aud": ["other", AUDIENCE]}))).status, 200);
    let flaws = [
        json!({"aud": "notes2"}),
        json!({"iss": format!("{ISSUER}/")}),
        json!({"exp": now() - 1}),
        json!({"exp": null}),
        json!({"nbf": now() + 3000}),
        json!({"sub": null}),
    ];
    let unsigned = signed("none", "ann", json!({}), |_| Vec::new());
    let others = [Issuer::new().token("ann", json!({})), unsigned, "nonsense".to_owned()];
    for token in flaws.map(|flaw| issuer.token("ann", flaw)).iter().chain(&others) {
        let reply = list(token);
        assert!(reply.status == 401 && reply.header("www-authenticate").contains("invalid_token"), "{token}");
    }

    let refused = bridge.client().hello();
    let place = refused.header("www-authenticate").strip_prefix("Bearer resource_metadata=").unwrap().trim_matches('"');
    let metadata = Client::new(place).send(Method::GET, &[], String::new()).finish().response;
    assert_eq!((refused.status, &metadata["resource"]), (401, &json!(bridge.url)));
    assert_eq!(metadata["authorization_servers"], json!([ISSUER]));
}

#[test]
fn keys_of_each_kind_are_read_from_a_key_set_or_from_pem() {
    require!("python3");
    let (rsa, edwards) = (RsaKeyPair::generate(KeySize::Rsa2048).unwrap(), Ed25519KeyPair::generate().unwrap());
    let tokens = [
        signed("EdDSA", "ann", json!({}), |text| edwards.sign(text).as_ref().to_vec()),
        signed("RS256", "ann", json!({}), |text| {
            let mut signature = vec![0; rsa.public_modulus_len()];
            rsa.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), text, &mut signature).unwrap();
            signature
        }),
    ];
    let public = rsa.public_key();
    // In the DER form of a key of this size, the modulus follows nine bytes of framing.
    let modulus = encode(&public.as_ref()[9..265]);
    let set = json!({"keys": [
        {"kty": "RSA", "n": modulus, "e": "AQAB"},
        {"kty": "OKP", "crv": "Ed25519", "x": encode(edwards.public_key())},
    ]});
    let pem = [public.as_der().unwrap().as_ref(), edwards.public_key().as_der().unwrap().as_ref()].map(|der| {
        format!("-----BEGIN PUBLIC KEY-----\r\n{}\r\n-----END PUBLIC KEY-----\r\n", BASE64_STANDARD.encode(der))
    });
    for keys in [set.to_string(), pem.concat()] {
        let mock = Mock::new();
        mock.folder.write("keys", &keys);
        let bridge = mock.bridge(&["--issuer", ISSUER, "--audience", AUDIENCE, "--keys", &mock.path("keys")]);
        for token in &tokens {
            assert_eq!(bridge.client().with_token(token).request("tools/list", json!({})).status, 200, "{keys}");
        }
    }
}

#[test]
fn keys_at_a_url_are_fetched_again_when_the_issuer_has_a_new_one() {
    require!("python3");
    let (mock, old, new) = (Mock::new(), Issuer::new(), Issuer::new());
    let site = Site::start(old.key_set());
    let bridge = mock.bridge(&["--issuer", ISSUER, "--audience", AUDIENCE, "--keys", &site.origin]);
    let status = |issuer: &Issuer| {
        bridge.client().with_token(&issuer.token("ann", json!({}))).request("tools/list", json!({})).status
    };
    *site.document.lock().unwrap() = new.key_set();
    assert_eq!(status(&old), 200);
    wait_until("the new key", || status(&new) == 200);
    assert_eq!(site.requests.lock().unwrap().len(), 2);
    assert_eq!(status(&old), 401);
}

#[test]
fn two_users_share_no_server_state_or_session() {
    require!("python3");
    let (mock, issuer) = (Mock::new(), Issuer::new());
    let bridge = mock.bridge(&[&issuer.flags()[..], &["--max-upstreams", "3"]].concat());
    let tokens = ["ann", "bob", "cy"].map(|name| issuer.token(name, json!({})));
    let [ann, bob, cy] = tokens.each_ref().map(|token| bridge.client().with_token(token));
    assert_eq!([&ann, &ann, &bob].map(|user| user.call("count", json!({})).text().to_owned()), ["1", "2", "1"]);

    let order = tool("order", json!({"text": "tea"}));
    let retry = ann.request("tools/call", order.clone()).retry(&order);
    assert_eq!(bob.request("tools/call", retry.clone()).refusal().1, -32602);
    // A fresh token is still the same user.
    let renewed = bridge.client().with_token(&issuer.token("ann", json!({"jti": "2"})));
    assert!(renewed.request("tools/call", retry.clone()).text().starts_with("tea for TEA"));
    assert_eq!(bob.request("tools/call", retry).refusal().1, -32602);

    let session = ann.in_session();
    assert_eq!(session.with_token(&tokens[1]).call("count", json!({})).status, 404);
    assert_eq!(cy.call("count", json!({})).refusal(), (503, -31002));
    assert_eq!(session.call("count", json!({})).text(), "1");
}

#[test]
fn rules_and_scopes_hold_for_clients_of_both_eras() {
    require!("python3");
    let (mock, issuer) = (Mock::new(), Issuer::new());
    let rules = ["--allow", "tools/call c*", "--allow", "tools/call echo talk", "--deny", "tools/call crash"];
    let bridge = mock.bridge(&[&issuer.flags()[..], &rules].concat());
    let modern = bridge.client().with_token(&issuer.token("ann", json!({})));
    for client in [modern.in_session(), modern.clone()] {
        let listed = client.request("tools/list", json!({})).response["result"]["tools"].clone();
        let names: Value = listed.as_array().unwrap().iter().map(|tool| tool["name"].clone()).collect();
        assert_eq!(names, json!(["change", "count"]));
        assert_eq!(client.call("crash", json!({})).refusal(), (403, -31001));
        assert_eq!(client.request("resources/subscribe", json!({"uri": "note://one"})).response["result"], Value::Null);
        client.post(json!({"method": "tools/call", "params": {"name": "crash"}}));

        let lacking = client.call("echo", json!({}));
        assert_eq!(lacking.status, 403);
        assert!(lacking.header("www-authenticate").starts_with(r#"Bearer error="insufficient_scope", scope="talk""#));
        let stepped_up = client.with_token(&issuer.token("ann", json!({"scope": "read talk"})));
        assert_eq!(stepped_up.call("echo", json!({"text": "hi"})).text(), "hi");
    }
    assert_eq!(modern.with_header("mcp-name", "=?base64?Y3Jhc2g=?=").call("crash", json!({})).status, 403);
    assert_eq!((mock.noted("crash"), mock.noted("subscribe")), (0, 0));
}

#[test]
fn a_subscription_ends_with_its_token() {
    require!("python3");
    let (mock, issuer) = (Mock::new(), Issuer::new());
    let bridge = mock.bridge(&issuer.flags());
    let client = bridge.client().with_token(&issuer.token("ann", json!({"exp": now() + 3})));
    let started = std::time::Instant::now();
    client.request("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
    assert!(started.elapsed() < super::harness::DEADLINE, "the stream stayed open");
}

#[test]
fn analyze_finds_no_fault_in_it_with_two_users_and_a_wrong_audience() {
    require!("python3");
    let (mock, issuer) = (Mock::new(), Issuer::new());
    let bridge = mock.bridge(&issuer.flags());
    let [ann, bob] = ["ann", "bob"].map(|name| issuer.token(name, json!({})));
    let (wrong, calls) = (issuer.token("ann", json!({"aud": "other"})), testdata("bridge/calls.jsonl"));
    let report = mcp_migrate(
        &[
            &["analyze", "--url", &bridge.url, "--format", "json", "--gate", "must", "--timeout", "60s"][..],
            &["--allow-resource-read", "--allow-mutating-probes", "--calls", calls.to_str().unwrap()],
            &["--token", &ann, "--second-token", &bob, "--wrong-audience-token", &wrong],
        ]
        .concat(),
    )
    .exits(0)
    .json();
    for id in ["token-audience-validated", "state-bound-to-user", "auth-resource-metadata", "mrtr-state-integrity"] {
        let rule = report["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == id).unwrap();
        assert_eq!(rule["outcome"], "pass", "{rule}");
    }
}
