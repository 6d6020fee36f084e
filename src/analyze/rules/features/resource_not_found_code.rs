//! The code for a resource that does not exist.

use crate::analyze::rules::prelude::*;

pub(super) static MISSING: Probe = Probe::reading("the read of an invented URI", |seen| {
    let has_resources = seen.declares("resources") || seen.items_so_far(List::Resources).next().is_some();
    has_resources.then(|| read(INVENTED_URI)).into_iter().collect()
});

/// An invented URI stops at the SDK. One that fits a template reaches the application's own handler.
static TEMPLATED: Probe = Probe::reading("the read of an invented URI that fits a template", |seen| {
    let templates = seen.items_so_far(List::Templates).filter_map(|template| template["uriTemplate"].as_str());
    templates.filter_map(expand).take(3).map(|uri| read(&uri)).collect()
})
.expecting(|loss| matches!(loss, Loss::OverLimit(_)));

pub(super) static CHECK: Check = Check::new(&shared_rules::RESOURCE_NOT_FOUND_CODE, &[&MISSING, &TEMPLATED], judge);

pub(super) const NO_RESOURCES: Unjudged = Unjudged::NotApplicable("the server has no resources");

/// Fills in the plain variables and drops the optional ones. A web address is left alone, since the
/// server would go and fetch it.
fn expand(template: &str) -> Option<String> {
    let mut parts = template.split('{');
    let mut uri = parts.next().filter(|start| start.contains(':') && !start.starts_with("http"))?.to_owned();
    for part in parts {
        let (expression, literal) = part.split_once('}')?;
        match expression.chars().next()? {
            '?' | '&' | '#' | ';' => {}
            separator @ ('/' | '.') => uri.extend([&separator.to_string(), INVENTED]),
            _ => uri.push_str(INVENTED),
        }
        uri.push_str(literal);
    }
    uri.contains(INVENTED).then_some(uri)
}

fn judge(seen: &Evidence) -> Judgement {
    if !seen.declares("resources") && seen.items(List::Resources)?.is_empty() {
        return Err(NO_RESOURCES);
    }
    let missing = seen.answers(&MISSING)?;
    let wrong =
        missing.iter().copied().filter(|a| a.result().is_none() && a.error_code() != Some(code::INVALID_PARAMS));
    // Any other failure behind a template may be about the invented value, not about a missing resource.
    let others = seen.answers(&TEMPLATED)?.into_iter().chain(seen.transcript.labelled(step::GIVEN_CALL));
    let old =
        others.filter(|a| a.method() == method::READ_RESOURCE && a.error_code() == Some(code::OLD_RESOURCE_NOT_FOUND));
    let faults: Vec<_> = wrong.chain(old).map(Fault::gave).collect();
    if faults.is_empty() && missing.iter().any(|answer| answer.result().is_some()) {
        return Err(Unjudged::Indeterminate("the server gave a result for an invented URI".into()));
    }
    Ok(faults)
}
