//! The status that starts, or restarts, a client's sign-in.

use super::check;
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "auth-invalid-token-401",
    title: "An absent or invalid token gives 401",
    spec: "basic/authorization/index#token-handling",
    expected: "A request with an invalid token gets HTTP 401, and so does one that needs a token and has none.",
    remediation: "Verify the token of every request, and answer 401 when that fails. Keep 403 for a valid token that \
        lacks a scope.",
    details: "A client signs in only on a 401. One read-only request is sent with no token, and one with a made-up \
        token. Serving that request to everyone is allowed. For a server that shows no sign of OAuth, a wrong \
        status is only reported.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = check(&RULE, judge);

fn judge(seen: &Evidence) -> Judgement {
    let found = seen.authorization()?;
    if !found.checks_tokens() {
        return Err(Unjudged::NotApplicable("the server serves its lists whatever the token"));
    }
    let mut faults = Vec::new();
    for (answer, may_be_served) in [(&found.anonymous, true), (&found.invalid, false)] {
        let fault = match answer.reply.loss() {
            Some(Loss::Unauthorized(401)) => continue,
            None if may_be_served && answer.result().is_some() => continue,
            None | Some(Loss::Unauthorized(_) | Loss::Redirected(_)) => Fault::gave(answer),
            Some(loss) => return Err(Unjudged::Indeterminate(format!("{} was lost: {loss}", answer.label))),
        };
        faults.push(if found.uses_oauth() || answer.result().is_some() { fault } else { fault.inferred() });
    }
    Ok(faults)
}
