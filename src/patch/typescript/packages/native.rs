//! With `--native`, a package on zod 3 moves to zod 4 in place of getting an adapter.

use super::project::Project;
use crate::finding::Finding;
use crate::patch::model::Draft;
use crate::patch::model::rules::SDK_DEFAULT_CHANGED;
use crate::patch::typescript::sdk::{LEGACY, ZOD};

const WHAT_CLIENTS_NOTICE: &str = "zod moves from 3 to 4. Clients will notice: schemas lose `additionalProperties: false`, \
    integers gain bounds, a `z.any()` field is required, UUIDs are checked more strictly, and messages are worded differently.";

/// Whether these members can all move to zod 4. Says what clients will notice, or what stands in the way.
pub(super) fn upgrades_zod(project: &Project, members: &[usize], draft: &mut Draft) -> bool {
    let on_zod_3: Vec<usize> = members.iter().copied().filter(|member| project.has_zod_3(*member)).collect();
    let sources = on_zod_3.iter().flat_map(|member| &project.members[*member].sources);
    let users: Vec<_> = sources.filter(|file| file.contains(ZOD)).collect();
    if users.is_empty() || !on_zod_3.iter().any(|member| project.members[*member].import.is_some()) {
        return false;
    }
    let in_code =
        users.iter().find_map(|file| Some(file.location(LEGACY.shape("zod-3-only", file).ok()?.into_iter().next()?)));
    let in_manifest = || {
        on_zod_3.iter().find_map(|member| {
            let key = project.peer_of(*member, ZOD, &[])?;
            let declared = project.declared(*member, |dependency| dependency.key == key)?;
            Some(declared.file.location(declared.dependency.range.clone()))
        })
    };
    let Some(at) = in_code.or_else(in_manifest) else {
        draft.note(WHAT_CLIENTS_NOTICE);
        return true;
    };
    let finding = Finding::in_source(
        &SDK_DEFAULT_CHANGED,
        at,
        "This may rely on zod 3, so zod stays at that version, behind an adapter.",
    );
    draft.warn(finding.remediation("Move to zod 4 by its own guide, then run `patch`."));
    false
}
