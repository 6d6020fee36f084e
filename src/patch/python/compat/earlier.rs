//! The helper that an earlier release wrote. It goes on working, and only its version range can need mending.

use crate::finding::Finding;
use crate::patch::model::Draft;
use crate::patch::model::rules::SDK_PRIVATE_API;
use crate::patch::python::packages::PythonPackage;
use crate::patch::python::sdk::Sdk;

/// The line that opens it, in a module of its own and in a script.
const OPENING: &str = "What this project relied on in version 1 of the MCP SDK, on top of version 2.";
const UNSTABLE: &[&str] = &["self.middleware.append(_remember_request)", "_InnerHandlers(self._lowlevel_server)"];
/// The range that came with it. Any other is somebody's choice.
const RANGE: &str = ">=2.1,<3";

/// Keeps a helper that uses an unstable member to the releases that it is known to run on.
pub(crate) fn mend(package: &PythonPackage, draft: &mut Draft) {
    let helpers = package.sources.iter().filter(|file| file.mentions_mcp() && file.contains(OPENING));
    let mut uses = helpers
        .flat_map(|file| UNSTABLE.iter().filter_map(move |member| Some((file, file.text().ok()?.find(member)?))));
    let Some((file, offset)) = uses.next() else { return };
    let range = Sdk::Mcp.tested_range();
    for (manifest, requirement) in package.declarations(Sdk::Mcp) {
        let message =
            format!("The helper uses a member that any release of the SDK may change, so `mcp{range}` is required.");
        let finding = Finding::in_source(&SDK_PRIVATE_API, file.location(offset..offset), message);
        if requirement.range.text == RANGE {
            let fix = draft.fix(finding, []);
            draft.edit(manifest.file.path(), [requirement.with_range(&range).fixing(fix)]);
        } else if requirement.versions.is_some_and(|chosen| chosen.reaches(Sdk::Mcp.first_untested())) {
            let remedy = format!("The range in {} has been edited, so narrow it by hand.", manifest.file.path());
            draft.warn(finding.remediation(remedy));
        }
    }
}
