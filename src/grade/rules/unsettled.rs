//! A client's MUSTs that the grader cannot exercise, since it asks for no authorization and shows no icon.
//! They are listed on every run, so that READY is not read as covering them.

use crate::finding::{Outcome, Rule, RuleOutcome};
use crate::transcript::Transport;

pub(in crate::grade) struct Unsettled {
    pub(in crate::grade) rule: Rule,
    http_only: bool,
}

impl Unsettled {
    pub(in crate::grade) fn outcome(&'static self, transport: Transport) -> RuleOutcome {
        if self.http_only && transport != Transport::Http {
            return RuleOutcome::new(&self.rule, Outcome::NotApplicable, "It is about HTTP.");
        }
        RuleOutcome::new(&self.rule, Outcome::Indeterminate, self.rule.details)
    }
}

pub(in crate::grade) static ALL: [Unsettled; 5] = [
    Unsettled {
        rule: Rule {
            id: "client-auth-pkce",
            title: "Sign-in uses PKCE",
            spec: "basic/authorization/security-considerations#authorization-code-protection",
            expected: "The client uses PKCE with `S256`, and stops if the authorization server does not advertise it.",
            remediation: "Check `code_challenge_methods_supported` before signing in, and send a challenge every time.",
            details: "The grader cannot see this, so it is always `indeterminate`. To settle it, sign in at a test provider whose metadata lacks that field.",
            ..Rule::BASE
        },
        http_only: true,
    },
    Unsettled {
        rule: Rule {
            id: "client-auth-resource",
            title: "Tokens are requested for this server",
            spec: "basic/authorization/index#resource-parameter-implementation",
            expected: "Authorization and token requests carry the server's URL in the `resource` parameter of RFC 8707.",
            remediation: "Send `resource` in both requests, whether or not the provider says that it supports it.",
            details: "The grader cannot see this, so it is always `indeterminate`. To settle it, read both requests in a test provider's log.",
            ..Rule::BASE
        },
        http_only: true,
    },
    Unsettled {
        rule: Rule {
            id: "client-auth-token-in-header",
            title: "The token goes in the header only",
            spec: "basic/authorization/index#token-requirements",
            expected: "Every request carries the token in `Authorization`, and none has it in the URL.",
            remediation: "Send `Authorization: Bearer` on each request, and never put a token in a query string.",
            details: "The grader cannot see this, so it is always `indeterminate`. To settle it, read the access log of a server that asks for a token.",
            ..Rule::BASE
        },
        http_only: true,
    },
    Unsettled {
        rule: Rule {
            id: "client-auth-issuer-checked",
            title: "The issuer is checked",
            spec: "basic/authorization/index#authorization-response-validation",
            expected: "The client refuses metadata, or an authorization response, whose issuer is not the one that it expected.",
            remediation: "Record the issuer before the redirect, and compare `iss` with it before redeeming the code.",
            details: "The grader cannot see this, so it is always `indeterminate`. To settle it, sign in at a test provider that answers with another `iss`.",
            ..Rule::BASE
        },
        http_only: true,
    },
    Unsettled {
        rule: Rule {
            id: "client-icon-uris-safe",
            title: "Only safe icon URIs are loaded",
            spec: "basic/index#icons",
            expected: "An icon is loaded only from an HTTPS or `data:` URI, and without credentials.",
            remediation: "Refuse other schemes, such as `javascript:` and `file:`, and redirects to other origins.",
            details: "The grader cannot see this, so it is always `indeterminate`. To settle it, review the code that loads icons.",
            ..Rule::BASE
        },
        http_only: false,
    },
];
