//! Worked replacements for what `patch` leaves to a person, shown on the rules' pages.

use crate::finding::Guidance;

pub(in crate::patch) static GUIDANCE: &[Guidance] = &[];
