//! Retries whose answers are missing, extra, malformed or a refusal.

use serde_json::Map;

use super::rounds::{NONE_ASKED, asking_with};
use crate::analyze::rules::prelude::*;
use crate::protocol::answers;

static RULE: Rule = Rule {
    id: "mrtr-response-handling",
    title: "Imperfect answers are handled",
    level: Level::Should,
    sep: Some(2322),
    spec: "basic/patterns/mrtr#error-handling",
    expected: "Missing answers are asked for again, extra ones are ignored, malformed ones cause no internal error, and a \
        declined elicitation is survived.",
    remediation: "Treat each answer as optional and untrusted: look it up, check it, and ask again if it will not do.",
    details: "The first given call that asks for input is run four more times, each from a fresh first round.",
    ..Rule::BASE
};

const fn retry(label: &'static str, vary: fn(&Call, &Value) -> Option<Call>) -> Probe {
    Probe::calling(label, |seen| asking_with(seen, "inputRequests").take(1).map(|call| seen.capable(call)).collect())
        .delivered(Delivery::Retry(vary))
}

static MISSING: Probe = retry("a retry without its answers", |call, asked| Some(call.retry(asked, Map::new())));

static EXTRA: Probe = retry("a retry with an extra answer", |call, asked| {
    let mut responses = answers::input_responses(asked);
    responses.insert(INVENTED.to_owned(), json!({"action": "decline"}));
    Some(call.retry(asked, responses))
});

static MALFORMED: Probe = retry("a retry with malformed answers", |call, asked| {
    Some(call.retry(asked, members(&asked["inputRequests"]).map(|(key, _)| (key.to_owned(), json!(0))).collect()))
});

static DECLINED: Probe = retry("a retry that declines", |call, asked| {
    let mut responses = answers::input_responses(asked);
    let forms = responses.values_mut().filter(|response| response["action"] == "accept");
    let declined = forms.map(|response| *response = json!({"action": "decline"})).count();
    (declined > 0).then(|| call.retry(asked, responses))
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&MISSING, &EXTRA, &MALFORMED, &DECLINED], judge);

fn judge(seen: &Evidence) -> Judgement {
    seen.given()?;
    let missing = some(seen.answers(&MISSING)?, NONE_ASKED)?;
    let mut faults: Vec<_> = missing.into_iter().filter(|retry| !retry.succeeded()).map(call_gave).collect();
    let plain_retry_works = |extra: &Exchange| {
        seen.transcript
            .labelled(step::RETRY)
            .find(|plain| request_name(plain) == request_name(extra))
            .is_some_and(Exchange::succeeded)
    };
    faults.extend(
        seen.answers(&EXTRA)?.into_iter().filter(|retry| !retry.succeeded() && plain_retry_works(retry)).map(call_gave),
    );
    faults.extend(seen.answers(&MALFORMED)?.into_iter().filter(|retry| crashed(retry)).map(call_gave));
    let declined = seen.answers(&DECLINED)?.into_iter().filter(|retry| crashed(retry));
    faults.extend(declined.map(|retry| call_gave(retry).weighing(Severity::Warning, Level::Must)));
    Ok(faults)
}

fn crashed(retry: &Exchange) -> bool {
    retry.error_code() == Some(code::INTERNAL_ERROR) || retry.reply.status.is_some_and(|status| status >= 500)
}
