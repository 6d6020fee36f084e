//! Uses of an SDK that have no rewrite: the `[[use]]` rows, and the few that depend on a value.

use crate::finding::Level;
use crate::finding::shared_rules::INCLUDECONTEXT_VALUES_DEPRECATED;
use crate::lang::go::{Node, Type};
use crate::patch::facts::{Effect, Use};
use crate::patch::go::context::{Context, finding};
use crate::patch::go::sdk::LEGACY;
use crate::patch::go::usage::{Usage, is_generated};

pub(super) fn check<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    for row in usage.sdk.uses_from(&usage.from) {
        for api in &row.api {
            for site in usage.uses(api) {
                report_use(usage, row, Use::last_name(api), site, cx);
            }
        }
    }
    for source in usage.sources.iter().filter(|source| !source.is_test() && usage.is_imported_by(**source)) {
        LEGACY.report(source.file, cx.draft);
    }
    check_included_context(usage, cx);
    if usage.is_moving() && usage.has_rewrites() {
        check_unkeyed_literals(usage, cx);
    }
}

fn report_use<'p>(usage: &Usage<'p>, row: &Use, name: &str, site: Node<'p>, cx: &mut Context<'p>) {
    // A test has to compile too, but no client meets what it does.
    let stops_compiling = row.before.is_some();
    let is_settled = if stops_compiling {
        cx.rewrites(site)
    } else {
        // A deprecated feature is still in use after its call has been rewritten.
        let is_served = cx.is_resolved(site) || is_generated(site.source);
        site.source.is_test() || (is_served && row.diagnosis.rule.level != Level::Deprecated)
    };
    if is_settled || !is_of_kind(site, row.when.as_deref()) {
        return;
    }
    let finding = row.diagnosis.finding(site.location(), name);
    let finding = match row.diagnosis.effect {
        Effect::Hold if finding.remediation == finding.rule.remediation => {
            finding.remediation(usage.sdk.upgrade_by_hand())
        }
        Effect::Report | Effect::Partial => usage.with_certainty(finding, site),
        Effect::Hold | Effect::Warn => finding,
    };
    row.diagnosis.effect.apply(finding, cx.draft);
}

fn is_of_kind(site: Node<'_>, when: Option<&str>) -> bool {
    match when {
        None => true,
        // A comparison with `nil` compiles whatever the type is.
        Some("read") => !site.is_stored() && site.inside("binary_expression").is_none(),
        Some("written") => site.is_stored(),
        Some("keyed") => site.is("keyed_element"),
        Some("in-constant") => site.ancestors().any(|node| node.is("const_spec")),
        // The test of each row's example fails on a misspelt kind.
        Some(_) => false,
    }
}

fn check_included_context<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    for site in usage.served_uses(&["mcp.*.IncludeContext"]) {
        if let Some(value @ ("thisServer" | "allServers")) = site.assigned().and_then(|value| value.origin().string()) {
            let message = format!("This sampling request asks for the context of `{value}`.");
            cx.draft.report(finding(&INCLUDECONTEXT_VALUES_DEPRECATED, site, message));
        }
    }
}

/// `mcp.Implementation{"notes", "1"}` stops compiling when the struct gains a field.
fn check_unkeyed_literals<'p>(usage: &Usage<'p>, cx: &mut Context<'p>) {
    for written in usage.qualified_types() {
        let Some(literal) = written.inside("composite_literal") else { continue };
        let is_unkeyed = literal.elements().first().is_some_and(|element| !element.is("keyed_element"));
        if is_unkeyed
            && matches!(written.as_type(), Some(Type::Foreign(symbol)) if usage.sdk.package_of(symbol.package).is_some())
        {
            let message = "This literal lists its fields by position, and the SDK's structs have gained fields.";
            cx.cannot_rewrite(literal, message, "Name the fields in this literal");
        }
    }
}
