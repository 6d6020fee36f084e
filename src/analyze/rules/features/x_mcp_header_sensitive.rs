//! Secrets mirrored to where proxies log them.

use super::x_mcp_header::annotated_tools;
use crate::analyze::rules::prelude::*;

static RULE: Rule = Rule {
    id: "x-mcp-header-sensitive",
    title: "Secrets are not mirrored into headers",
    level: Level::Should,
    enforcement: Enforcement::ReportOnly,
    sep: Some(2243),
    spec: "server/tools#x-mcp-header",
    expected: "Passwords, keys and tokens have no `x-mcp-header`.",
    remediation: "Remove the annotation from this argument.",
    details: "Every intermediary sees, and may log, a header. This goes by the argument's name, so it is an inference.",
    ..Rule::BASE
};

pub(super) static CHECK: Check = Check::new(&RULE, &[], judge).on(Transport::Http).in_any_era();

fn judge(seen: &Evidence) -> Judgement {
    let mut faults = Vec::new();
    for (tool, annotated) in annotated_tools(seen)? {
        let arguments = annotated.iter().filter_map(|sub| sub.property_path.as_ref()?.last());
        let secrets = arguments.filter(|name| names_a_secret(name) || name.eq_ignore_ascii_case("token"));
        faults.extend(
            secrets.map(|name| Fault::new(format!("{} mirrors {} into a header", tool_name(tool), quoted(name)))),
        );
    }
    Ok(faults)
}
