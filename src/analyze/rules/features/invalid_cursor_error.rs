//! A cursor that the server never issued.

use super::cache_scope_consistent::paged_lists;
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "invalid-cursor-error",
    title: "A bad cursor gets error -32602",
    level: Level::Should,
    spec: "server/utilities/pagination#error-handling",
    expected: "An invalid cursor gets error -32602.",
    remediation: "Refuse a cursor that cannot be decoded, instead of starting again from the first page.",
    details: "Only lists that have several pages are tried. A client that is silently sent back to the start may loop.",
    ..Rule::BASE
};

static BAD_CURSOR: Probe = Probe::new("a list with an invented cursor", |seen| {
    let lists = paged_lists(seen).unwrap_or_default().into_iter();
    lists.map(|list| Sent::modern(&Call::new(list.method(), json!({"cursor": INVENTED})))).collect()
});

pub(super) static CHECK: Check = Check::new(&RULE, &[&BAD_CURSOR], judge);

fn judge(seen: &Evidence) -> Judgement {
    paged_lists(seen)?;
    let answers = seen.answers(&BAD_CURSOR)?.into_iter();
    Ok(answers.filter(|answer| answer.error_code() != Some(code::INVALID_PARAMS)).map(call_gave).collect())
}
