//! Requirements on OAuth clients that no command checks. Other tools use these ids, so `--skip` accepts them.

use crate::finding::{Level, Rule};

pub(super) static ALL: &[&Rule] = &[&ISS_VALIDATION, &APPLICATION_TYPE, &SERVER_BINDING, &STEP_UP_SCOPES];

const UNCHECKED: Rule = Rule {
    details: "This is a requirement on clients. It shows only against an authorization server, which `grade-client` does \
        not provide, so review it in the client's source.",
    ..Rule::BASE
};

static ISS_VALIDATION: Rule = Rule {
    id: "auth-iss-validation",
    title: "A client checks the issuer of an authorization response",
    sep: Some(2468),
    spec: "basic/authorization/index#authorization-response-validation",
    expected: "An `iss` in the response equals the recorded issuer before the code is redeemed.",
    remediation: "Record the issuer when the flow starts, and refuse a response whose `iss` differs.",
    ..UNCHECKED
};

static APPLICATION_TYPE: Rule = Rule {
    id: "auth-application-type-dcr",
    title: "A client names its application type when it registers",
    sep: Some(837),
    spec: "basic/authorization/client-registration#application-type-and-redirect-uri-constraints",
    expected: "A dynamic registration has an `application_type` that fits its redirect URIs.",
    remediation: "Send `native` from desktop and command-line clients, and `web` from hosted ones.",
    ..UNCHECKED
};

static SERVER_BINDING: Rule = Rule {
    id: "auth-server-binding",
    title: "A client keeps credentials with the server that issued them",
    sep: Some(2352),
    spec: "basic/authorization/client-registration#authorization-server-binding",
    expected: "Client credentials are never sent to another authorization server.",
    remediation: "Store credentials under their issuer, and register again when the issuer changes.",
    ..UNCHECKED
};

static STEP_UP_SCOPES: Rule = Rule {
    id: "auth-step-up-scopes",
    title: "A client keeps its scopes when it asks for more",
    level: Level::Should,
    sep: Some(2350),
    spec: "basic/authorization/index#step-up-authorization-flow",
    expected: "After `insufficient_scope`, the client asks for its earlier scopes and the new ones, a bounded number of times.",
    remediation: "Request the union of the scopes, and give up after a few attempts.",
    ..UNCHECKED
};
