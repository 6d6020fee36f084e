//! A token that is good, but was issued for another server.

use super::{check, unsettled};
use crate::analyze::rules::prelude::*;

pub(in crate::analyze) static RULE: Rule = Rule {
    id: "token-audience-validated",
    title: "A token for another audience is refused",
    spec: "basic/authorization/index#token-handling",
    expected: "A token from the same issuer that was issued for another resource gets HTTP 401.",
    remediation: "Check the token's audience against this server's URL, as well as its signature and expiry.",
    details: "Otherwise any service that holds one of the user's tokens can use it here. Settle it with `--token` and \
        `--wrong-audience-token`. The second must be current and from the same issuer, since any other bad token \
        passes too.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = check(&RULE, judge);

fn judge(seen: &Evidence) -> Judgement {
    let Some((found, answer)) = seen.authorization.as_ref().and_then(|it| Some((it, it.wrong_audience.as_ref()?)))
    else {
        return unsettled("needs --token and --wrong-audience-token, for an HTTP server with authorization");
    };
    let was_refused = seen.gaps.iter().any(|gap| matches!(gap.loss, Loss::Unauthorized(_)));
    if was_refused || !(seen.speaks_modern() || seen.serves_old_clients()) {
        return unsettled("needs a --token that the server accepts, as a control");
    }
    match answer.reply.loss() {
        Some(Loss::Unauthorized(401)) => Ok(Vec::new()),
        None if !found.checks_tokens() => {
            unsettled("the server serves its lists whatever the token; try it on a call by hand")
        }
        None | Some(Loss::Unauthorized(_)) => Ok(vec![Fault::gave(answer)]),
        Some(loss) => unsettled(&format!("{} was lost: {loss}", answer.label)),
    }
}
