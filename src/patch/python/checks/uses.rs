//! Reports what the `[[use]]` rows of `queries/python` describe.

use crate::patch::facts::Use;
use crate::patch::python::context::Context;
use crate::patch::python::rows::{Api, sites};
use crate::patch::python::scan::Scan;
use crate::patch::python::sdk::Sdk;

/// Reports each use of what the new release of a moving SDK no longer has.
pub(crate) fn removed<'a>(scan: &Scan<'a>, moving: &[Sdk], cx: &mut Context<'a>) {
    for &sdk in moving {
        for row in sdk.facts().uses.iter().filter(|row| row.before.is_some()) {
            report(scan, sdk, row, cx);
        }
    }
}

/// Reports the uses that matter on every release.
pub(super) fn check<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    for sdk in Sdk::ALL {
        for row in sdk.facts().uses.iter().filter(|row| row.before.is_none()) {
            report(scan, sdk, row, cx);
        }
    }
}

fn report<'a>(scan: &Scan<'a>, sdk: Sdk, row: &Use, cx: &mut Context<'a>) {
    for api in row.api.iter().map(|api| Api::parse(api)) {
        for site in sites(scan, sdk, &api, row.when.as_deref()) {
            if row.before.is_some() && cx.settled.contains(&site) {
                continue;
            }
            let finding = row.diagnosis.finding(site.location(), api.subject());
            if scan.has_lost(sdk, row.before) {
                let remedy = format!("The release in use lacks it too, so nothing changes. {}", finding.remediation);
                cx.draft.warn(finding.remediation(remedy));
                continue;
            }
            cx.needs_fastmcp_2 |= sdk == Sdk::Fastmcp && row.before == Some((3, 0)) && !scan.in_test(site);
            cx.report(row.diagnosis.effect, site, finding);
        }
    }
}
