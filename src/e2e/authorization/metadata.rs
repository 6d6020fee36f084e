//! The authorization rules, and whom they contact.

use serde_json::{Value, json};

use super::{ALICE, AUTH_RULES, analyze, findings, mock, outcome};
use crate::support::project::Project;
use crate::support::toolchain::require;

const ONLY: [&str; 2] = ["--only", AUTH_RULES];
const RESOURCE: &str = "/.well-known/oauth-protected-resource/mcp";
const ISSUER: &str = "/.well-known/oauth-authorization-server/idp";

#[track_caller]
fn assert_findings(settings: &Value, expected: &[&str]) {
    assert_eq!(findings(&analyze(&mock(settings), &[&ONLY, &ALICE])), expected, "{settings}");
}

#[test]
fn a_correct_server_passes_each_rule_even_without_a_token_but_gets_no_verdict() {
    require!("python3");
    let server = mock(&json!({}));
    analyze(&server, &[&ONLY, &ALICE]).exits(0);
    let output = analyze(&server, &[&ONLY, &["--fail-on", "never"]]).exits(2);
    assert_eq!(output.json()["verdict"], "incomplete");
    for rule in AUTH_RULES.split(',') {
        assert_eq!(outcome(&output, rule).0, "pass", "{rule}");
    }
}

#[test]
fn each_planted_fault_gives_its_one_finding() {
    require!("python3");
    let breaking = |rule| format!("{rule} breaking confirmed");
    let warning = |rule| format!("{rule} warning confirmed");
    for (settings, finding) in [
        (json!({"tokens": {"*": "mallory"}}), warning("auth-invalid-token-401")),
        (json!({"tokens": {"": 403}}), warning("auth-invalid-token-401")),
        (json!({"tokens": {"*": 500}}), warning("auth-invalid-token-401")),
        (json!({"routes": {RESOURCE: 401}}), breaking("auth-resource-metadata")),
        (json!({"resource": {"resource": "ORIGIN/mc"}}), breaking("auth-resource-metadata")),
        (json!({"resource": {"authorization_servers": []}}), breaking("auth-resource-metadata")),
        (json!({"routes": {ISSUER: 404}}), breaking("auth-well-known-suffix")),
        (json!({"issuer": {"issuer": "ORIGIN/other"}}), breaking("auth-well-known-suffix")),
        (json!({"issuer": {"issuer": "ORIGIN/idp/"}}), breaking("auth-well-known-suffix")),
        (json!({"resource": {"authorization_servers": ["ORIGIN/idp/"]}}), warning("auth-well-known-suffix")),
        (json!({"issuer": {"authorization_endpoint": null}}), breaking("auth-metadata-complete")),
        (json!({"issuer": {"token_endpoint": "/token"}}), breaking("auth-metadata-complete")),
        (json!({"issuer": {"response_types_supported": null}}), breaking("auth-metadata-complete")),
        (json!({"issuer": {"code_challenge_methods_supported": ["plain"]}}), breaking("auth-pkce-https")),
        (json!({"issuer": {"token_endpoint": "http://login.invalid/token"}}), breaking("auth-pkce-https")),
        (json!({"issuer": {"authorization_response_iss_parameter_supported": null}}), warning("auth-iss-advertised")),
        (json!({"challenge": "Bearer realm=\"notes\""}), warning("auth-challenge-scope")),
        (json!({"challenge": "Bearer scope=\"a offline_access\""}), warning("auth-refresh-token-guidance")),
        (json!({"resource": {"scopes_supported": ["offline_access"]}}), warning("auth-refresh-token-guidance")),
        (json!({"resource": {"scopes_supported": ["notes:*"]}}), "wildcard-scopes info inferred".to_owned()),
    ] {
        assert_findings(&settings, &[&finding]);
    }
}

#[test]
fn registration_is_a_finding_only_without_its_replacement() {
    require!("python3");
    let server = mock(&json!({"issuer": {"client_id_metadata_document_supported": false}}));
    let output = analyze(&server, &[&["--only", "MCP019,MCP020"]]).exits(2);
    assert_eq!(output.rules(), ["auth-dcr-deprecated", "auth-cimd-supported"]);
    assert_eq!(outcome(&output, "auth-iss-advertised").0, "pass");
}

#[test]
fn every_legal_arrangement_is_quiet() {
    require!("python3");
    let root = "/.well-known/oauth-protected-resource";
    let for_machines = json!({"grant_types_supported": ["client_credentials"], "code_challenge_methods_supported": null, "authorization_endpoint": null});
    for settings in [
        json!({"challenge": "Basic, bearer scope=a", "routes": {RESOURCE: 200, root: "resource"}, "resource": {"resource": "ORIGIN"}}),
        json!({"routes": {ISSUER: 404, "/idp/.well-known/openid-configuration": "issuer"}}),
        json!({"routes": {ISSUER: "ORIGIN/moved", "/moved": "issuer"}}),
        json!({"tokens": {"": "guest"}}),
        json!({"issuer": for_machines}),
    ] {
        let output = analyze(&mock(&settings), &[&ONLY, &ALICE]).exits(0);
        assert_eq!(
            (findings(&output).len(), outcome(&output, "auth-pkce-https").0.as_str()),
            (0, "pass"),
            "{settings}"
        );
    }
}

#[test]
fn a_server_without_oauth_is_not_failed_for_it() {
    require!("python3");
    let fixed_token = json!({"challenge": "Bearer realm=\"notes\"", "routes": {RESOURCE: 404}});
    assert_findings(&fixed_token, &["auth-resource-metadata warning inferred"]);
    assert_findings(&json!({"challenge": "ApiKey", "routes": {RESOURCE: 404}}), &[]);
    assert_findings(&json!({"tokens": {"": "guest", "*": "guest"}, "routes": {RESOURCE: 404}}), &[]);
}

#[test]
fn a_server_that_is_its_own_issuer_in_the_way_of_2025_lacks_resource_metadata() {
    require!("python3");
    let routes = json!({RESOURCE: 404, "/.well-known/oauth-authorization-server": "issuer"});
    assert_findings(
        &json!({"challenge": "Bearer scope=a", "routes": routes}),
        &["auth-resource-metadata breaking confirmed"],
    );
}

#[test]
fn metadata_that_was_lost_is_no_pass() {
    require!("python3");
    let output = analyze(&mock(&json!({"routes": {ISSUER: 503}})), &[&ONLY, &ALICE]).exits(2);
    assert_eq!((findings(&output).len(), outcome(&output, "auth-pkce-https").0.as_str()), (0, "indeterminate"));
}

#[test]
fn another_host_is_contacted_only_when_named_and_never_with_credentials() {
    require!("python3");
    let logs = Project::new(&[("own", ""), ("other", "")]);
    let provider = mock(&json!({"log": logs.path("other")}));
    let host = provider.url("").replace("http://", "");
    let credentials = ["--token", "alice-token", "--header", "X-Api-Key: swordfish"];

    let redirecting = mock(&json!({"routes": {ISSUER: provider.url(ISSUER)}}));
    let challenging = mock(
        &json!({"challenge": format!("Bearer resource_metadata={}", provider.url(RESOURCE)), "routes": {RESOURCE: 404}}),
    );
    let server = mock(&json!({"resource": {"authorization_servers": [provider.url("/idp")]}, "log": logs.path("own")}));
    for server in [&redirecting, &challenging, &server] {
        let output = analyze(server, &[&ONLY, &credentials]).exits(0);
        let (outcome, reason) = outcome(&output, "auth-pkce-https");
        assert!(outcome == "skipped" && reason.ends_with(&format!("--allow-auth-host {host}")), "{outcome}: {reason}");
    }
    assert_eq!(logs.read("other"), "");

    let output = analyze(&server, &[&ONLY, &credentials, &["--allow-auth-host", &host]]).exits(0);
    assert_eq!(outcome(&output, "auth-pkce-https").0, "pass");
    let requests = logs.read("other") + &logs.read("own");
    let for_metadata: Vec<_> = requests.lines().filter(|line| line.contains("/.well-known/")).collect();
    assert!(
        for_metadata.len() == 3 && !for_metadata.iter().any(|it| it.contains("alice") || it.contains("swordfish")),
        "{requests}"
    );
}
