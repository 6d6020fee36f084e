//! Following `nextCursor`, and noticing when a list will never end.

use std::collections::BTreeSet;

use serde_json::json;

use crate::protocol::{Call, List};
use crate::transcript::{Exchange, Loss};

/// The default limit on the pages of one list.
pub(crate) const MAX_PAGES: usize = 200;
const MAX_BYTES: usize = 8 << 20;

pub(crate) struct Pager {
    list: List,
    max_pages: usize,
    cursors: BTreeSet<String>,
    bytes: usize,
}

impl Pager {
    pub(crate) fn new(list: List, max_pages: usize) -> Self {
        Self { list, max_pages, cursors: BTreeSet::new(), bytes: 0 }
    }

    pub(crate) fn first(&self) -> Call {
        Call::bare(self.list.method())
    }

    /// The request for the page after `page`, if there is one.
    pub(crate) fn after(&mut self, page: &Exchange) -> Result<Option<Call>, Loss> {
        let Some(cursor) = page.next_cursor() else { return Ok(None) };
        let method = self.list.method();
        self.bytes += page.reply.bytes;
        let problem = if !self.cursors.insert(cursor.to_owned()) {
            "repeats a cursor, so it never ends".to_owned()
        } else if self.cursors.len() >= self.max_pages {
            format!("has more than {} pages (see --max-pages)", self.max_pages)
        } else if self.bytes > MAX_BYTES {
            format!("is larger than {} MB", MAX_BYTES >> 20)
        } else {
            return Ok(Some(Call::new(method, json!({"cursor": cursor}))));
        };
        Err(Loss::OverLimit(format!("`{method}` {problem}")))
    }
}
