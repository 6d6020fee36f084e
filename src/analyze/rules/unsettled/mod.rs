//! MUSTs that a plain scan cannot settle. Each is `indeterminate` on every run, with what would settle
//! it, until the user supplies that. None of them is breaking.

mod by_review;
mod cache_scope_truthful;
mod handle_not_authentication;
mod no_hidden_state;
mod state_bound_to_user;
mod token_audience_validated;

use super::prelude::*;
use crate::analyze::comparison::{Carrier, Comparison, Handoff, Reception};

pub(in crate::analyze) use cache_scope_truthful::RULE as CACHE_SCOPE_TRUTHFUL;
pub(in crate::analyze) use handle_not_authentication::RULE as HANDLE_NOT_AUTHENTICATION;
pub(in crate::analyze) use no_hidden_state::RULE as NO_HIDDEN_STATE;
pub(in crate::analyze) use state_bound_to_user::RULE as STATE_BOUND_TO_USER;
pub(super) use token_audience_validated::RULE as TOKEN_AUDIENCE_VALIDATED;

pub(super) static CHECKS: &[&Check] = &[
    &token_audience_validated::CHECK,
    &handle_not_authentication::CHECK,
    &state_bound_to_user::CHECK,
    &cache_scope_truthful::CHECK,
    &no_hidden_state::CHECK,
    &by_review::NO_TOKEN_PASSTHROUGH,
    &by_review::MRTR_SINGLE_USE,
    &by_review::TOKEN_EXPIRY_AND_SCOPE,
    &by_review::DISCONNECT_CANCELS,
    &by_review::RATE_LIMIT_AND_SANITIZE,
    &by_review::RESOURCE_PATHS_SANITIZED,
    &by_review::NO_NETWORK_REF_FETCH,
    &by_review::NO_SECRET_LEAKS,
    &by_review::USER_VERIFIED_IN_BROWSER,
    &by_review::SCOPE_HIERARCHY,
    &by_review::PARAM_VALUES_SAFE,
];

const fn check(rule: &'static Rule, judge: fn(&Evidence) -> Judgement) -> Check {
    Check::new(rule, &[], judge).in_any_era()
}

fn unsettled<T>(reason: &str) -> Result<T, Unjudged> {
    Err(Unjudged::Indeterminate(reason.to_owned()))
}

/// The comparison, if it was made and finished. Otherwise it `needs` this.
fn finished<'a>(seen: &Evidence, comparison: Option<&'a Comparison>, needs: &str) -> Result<&'a Comparison, Unjudged> {
    match comparison {
        Some(Comparison { loss: Some(loss), .. }) => unsettled(&format!("the comparison was lost: {loss}")),
        Some(comparison) => Ok(comparison),
        None if seen.speaks_modern() => unsettled(&format!("needs {needs}")),
        None => unsettled(&format!("needs a server that answers in 2026-07-28, and {needs}")),
    }
}

/// Judges work that a second user was handed, and must have refused.
fn refused_to_second_user(seen: &Evidence, needs: &str, fault: fn(&Handoff) -> Option<Fault>) -> Judgement {
    let comparison = finished(seen, seen.second_user.as_ref(), &format!("--second-token over HTTP, {needs}"))?;
    let tried: Vec<_> = comparison.handoffs.iter().filter_map(|(handoff, how)| Some((fault(handoff)?, *how))).collect();
    let accepted: Vec<_> =
        tried.iter().filter(|(_, how)| *how == Reception::Accepted).map(|(fault, _)| fault.clone()).collect();
    if tried.is_empty() {
        return unsettled(&format!("needs {needs}"));
    }
    if accepted.is_empty() && tried.iter().any(|(_, how)| *how == Reception::Inconclusive) {
        return unsettled(
            "a given call did not work for its own user, or works with any handle; --verbose shows the traffic",
        );
    }
    Ok(accepted)
}

/// Such as "the `basket_id` from `create_basket`".
fn carried(Handoff { start, carrier }: &Handoff) -> String {
    let what = match carrier {
        Carrier::RequestState => "`requestState`".to_owned(),
        Carrier::TaskId => "task".to_owned(),
        Carrier::Handle { field, .. } => quoted(field),
    };
    format!("the {what} from {}", quoted(start.name().unwrap_or(&start.method)))
}
