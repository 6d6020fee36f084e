//! The generated code that lets a server know, greet and ask a client that sends no handshake.

use super::entry::CORE_OF;
use super::{Helper, helper};

static WITH_ASKER: Helper = helper("withAsker", include_str!("clients/questions.ts"), &[]);

pub(crate) static TRACK_CLIENT: Helper = helper("trackClient", include_str!("clients/track.ts"), &[&CORE_OF]);
pub(crate) static RUN_HOOK: Helper =
    helper("runInitializedHook", include_str!("clients/initialized.ts"), &[&TRACK_CLIENT]);
pub(crate) static ASK_BY_RETRY: Helper =
    helper("askByRetry", include_str!("clients/repeat.ts"), &[&TRACK_CLIENT, &WITH_ASKER]);
pub(crate) static PARK_QUESTIONS: Helper =
    helper("parkQuestions", include_str!("clients/park.ts"), &[&TRACK_CLIENT, &WITH_ASKER]);

static NOTE_HANDLERS: Helper = helper("noteHandlers", include_str!("clients/handlers.ts"), &[]);

pub(crate) static RUN_HOOK_ONCE: Helper =
    helper("runInitializedHookOnce", include_str!("clients/initialized-once.ts"), &[&TRACK_CLIENT]);
pub(crate) static RUN_HANDSHAKE: Helper =
    helper("runHandshake", include_str!("clients/handshake.ts"), &[&TRACK_CLIENT, &NOTE_HANDLERS]);
pub(crate) static TRACK_ROOTS: Helper =
    helper("trackRoots", include_str!("clients/roots.ts"), &[&TRACK_CLIENT, &NOTE_HANDLERS]);
