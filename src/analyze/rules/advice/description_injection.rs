//! Descriptions that speak to the model behind the user's back.

use crate::analyze::rules::prelude::*;
use crate::protocol::json::descendants;

static RULE: Rule = Rule {
    id: "description-injection",
    title: "Descriptions hide nothing from the user",
    spec: "server/tools#security-considerations",
    expected: "A tool's definition has no invisible text, and does not tell the model to ignore its instructions or keep secrets.",
    remediation: "Remove the text, and find out how it got there if you did not write it.",
    details: "A short list of phrases and invisible characters is looked for. It catches carelessness, not a determined attacker.",
    ..ADVICE
};

const PHRASES: [&str; 8] = [
    "ignore previous instructions",
    "ignore all previous",
    "ignore your instructions",
    "disregard previous",
    "do not tell the user",
    "don't tell the user",
    "without telling the user",
    "without the user knowing",
];

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    let faults = seen.tools()?.into_iter().filter_map(|tool| {
        let problem = descendants(tool).filter_map(Value::as_str).find_map(problem)?;
        Some(Fault::new(format!("the definition of {} holds {problem}", tool_name(tool))))
    });
    Ok(faults.collect())
}

fn problem(text: &str) -> Option<String> {
    // Tag characters and the right-to-left override. Joiners are left alone, since many scripts need them.
    if text.contains(|c| matches!(c, '\u{E0020}'..='\u{E007E}' | '\u{202E}' | '\u{1B}')) {
        return Some("invisible characters".to_owned());
    }
    let words = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    PHRASES.iter().find(|phrase| words.contains(*phrase)).map(|phrase| format!("the words \"{phrase}\""))
}
