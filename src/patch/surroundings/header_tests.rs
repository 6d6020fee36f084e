//! Keeps a test that spells out a CORS allow-list in step with the list.

use crate::edit::{Edit, FixId, lines};
use crate::lang::test_files::is_test_path;
use crate::patch::model::Draft;
use crate::workspace::{File, paths};

/// An allow-list as the source has it, and what a fix adds to its end.
pub(crate) struct Extended<'l> {
    pub(crate) headers: &'l [&'l str],
    pub(crate) added: &'l [&'l str],
    pub(crate) fix: FixId,
}

impl Extended<'_> {
    /// Edits the tests among `files`, which are those of the package in `folder`.
    pub(crate) fn update_tests<'w>(&self, folder: &str, files: impl IntoIterator<Item = &'w File>, draft: &mut Draft) {
        for file in files.into_iter().filter(|file| is_test_path(&paths::relative(folder, file.path()))) {
            let text = file.text().unwrap_or_default();
            let edits: Vec<Edit> = [", ", ","].iter().flat_map(|comma| self.edits(text, comma)).collect();
            if !edits.is_empty() {
                draft.edit(file.path(), edits);
            }
        }
    }

    /// A string may go on after the list, with headers that are added when the server runs.
    fn edits(&self, text: &str, comma: &str) -> Vec<Edit> {
        let (old, quotes) = (self.headers.join(comma), ['"', '\'', '`']);
        let is_expected = |start: &usize| {
            // A formatter may have put the header's name on the line above.
            let above = lines::line_start(text, lines::line_start(text, *start).saturating_sub(1));
            let rest = &text[start + old.len()..];
            text[..*start].ends_with(quotes)
                && (rest.starts_with(quotes) || rest.starts_with(comma))
                && text[above..*start].to_ascii_lowercase().contains("allow-headers")
        };
        let starts = text.match_indices(&old).map(|(start, _)| start).filter(|_| self.headers.len() > 1);
        let addition = format!("{comma}{}", self.added.join(comma));
        starts.filter(is_expected).map(|start| Edit::insert(start + old.len(), &addition).fixing(self.fix)).collect()
    }
}
