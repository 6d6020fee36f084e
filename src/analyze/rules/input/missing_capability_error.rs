//! The error that tells a client what it would have needed.

use super::rounds::{NONE_ASKED, WITHOUT_CAPABILITIES};
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "missing-capability-error",
    title: "A missing capability gets error -32021",
    spec: "basic/index#meta",
    expected: "A call that needs an undeclared capability gets error -32021, with HTTP 400 and an object in \
        `data.requiredCapabilities` that names it.",
    details: "A tool that does without the input, or explains the lack in a result, passes.",
    ..SDK_RULE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[&WITHOUT_CAPABILITIES], judge);

fn judge(seen: &Evidence) -> Judgement {
    seen.given()?;
    let faults = some(seen.answers(&WITHOUT_CAPABILITIES)?, NONE_ASKED)?.into_iter().filter_map(|answer| {
        if answer.result().is_some() {
            return None;
        }
        if !is_refusal(answer, 400, &[code::MISSING_CAPABILITY]) {
            return Some(call_gave(answer));
        }
        let problem = match answer.error()?["data"]["requiredCapabilities"].as_object() {
            None => "came without an object in",
            Some(required) if required.is_empty() => "names nothing in",
            Some(_) => return None,
        };
        Some(Fault::new(format!("error -32021 {problem} `data.requiredCapabilities`")))
    });
    Ok(faults.collect())
}
