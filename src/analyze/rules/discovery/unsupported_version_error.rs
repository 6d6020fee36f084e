//! The error from which a client learns which version to retry with.

use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "unsupported-version-error",
    title: "An unknown version gets error -32022",
    spec: "basic/versioning#protocol-version-negotiation",
    aliases: &["MCP012"],
    expected: "An unknown version gets error -32022, with HTTP 400, `data.supported` and `data.requested`.",
    details: "There is no other version negotiation, so a client of a later revision depends on this error. \
        It is tried at the start, on `server/discover` and on a list, and again after valid requests.",
    ..SDK_RULE
};

static DISCOVER: Probe = Probe::new("`server/discover` with an unknown version", |seen| {
    let is_served = seen.discover().and_then(Exchange::result).is_some();
    is_served.then(|| Sent::modern(&Call::bare(method::DISCOVER)).with_version(INVENTED_VERSION)).into_iter().collect()
})
.during(Phase::Opening);

static FRESH: Probe = Probe::new("a first list with an unknown version", |seen| {
    let list = List::ALL.into_iter().find(|list| seen.declares(list.capability()));
    list.map(|list| Sent::modern(&Call::bare(list.method())).with_version(INVENTED_VERSION)).into_iter().collect()
})
.during(Phase::Opening);

static WARM: Probe =
    Probe::new("an unknown version after valid requests", |seen| vec![seen.ordinary().with_version(INVENTED_VERSION)]);

pub(super) static CHECK: Check = Check::new(&RULE, &[&DISCOVER, &FRESH, &WARM], judge);

fn judge(seen: &Evidence) -> Judgement {
    let mut opening = seen.all_answers(&[&DISCOVER, &FRESH])?;
    // A list that is refused whatever its version says nothing about versions.
    opening.retain(|answer| seen.refused_list().is_none_or(|list| list.method() != answer.method()));
    let mut faults: Vec<_> = opening.iter().filter_map(|answer| fault(answer)).collect();
    let checks_once = !opening.is_empty() && faults.is_empty() && !seen.is_http();
    for answer in seen.answers(&WARM)? {
        faults.extend(fault(answer).map(|f| f.known_of(sdk::TYPESCRIPT, checks_once && answer.result().is_some())));
    }
    Ok(faults)
}

fn fault(answer: &Exchange) -> Option<Fault> {
    if !is_refusal(answer, 400, &[code::UNSUPPORTED_VERSION]) {
        return Some(Fault::gave(answer));
    }
    let data = &answer.error()?["data"];
    let missing = if !elements(&data["supported"]).iter().any(|version| version == REVISION) {
        "2026-07-28 in `data.supported`"
    } else if data["requested"] != INVENTED_VERSION {
        "the requested version in `data.requested`"
    } else {
        return None;
    };
    Some(Fault::new(format!("error -32022 came without {missing}")))
}
