//! Queries from `queries/`, compiled only when a file needs them.

use std::sync::OnceLock;
use std::time::Instant;

use tree_sitter::{Node, Query, QueryCursor, QueryCursorOptions, QueryCursorState, StreamingIterator};

use super::{Language, OverLimit, TIME_LIMIT, stop_at};

/// Declare as `static Q: LazyQuery = LazyQuery::new(include_str!("…/queries/go/calls.scm"))`.
///
/// Compiling costs 2 to 12 ms for each query and grammar before the first pattern, so prefer one query with several patterns.
pub(crate) struct LazyQuery {
    source: &'static str,
    /// One for each [`Language`].
    compiled: [OnceLock<Query>; 4],
}

/// One match of one pattern.
pub(crate) struct Match<'t> {
    captures: Vec<(&'static str, Node<'t>)>,
}

impl<'t> Match<'t> {
    /// The node captured as `@name`.
    pub(crate) fn get(&self, name: &str) -> Option<Node<'t>> {
        self.captures.iter().find(|(captured, _)| *captured == name).map(|(_, node)| *node)
    }

    /// Every capture, with its name.
    pub(crate) fn captures(&self) -> &[(&'static str, Node<'t>)] {
        &self.captures
    }
}

impl LazyQuery {
    pub(crate) const fn new(source: &'static str) -> Self {
        Self { source, compiled: [const { OnceLock::new() }; 4] }
    }

    /// All matches at or below `node`.
    pub(crate) fn matches<'t>(
        &'static self,
        language: Language,
        node: Node<'t>,
        text: &str,
    ) -> Result<Vec<Match<'t>>, OverLimit> {
        let query = self.compiled[language as usize].get_or_init(|| {
            Query::new(&language.grammar(), self.source).expect("embedded queries are compiled by the tests")
        });
        let names = query.capture_names();
        let deadline = Instant::now() + TIME_LIMIT;
        let mut progress = |_: &QueryCursorState| stop_at(deadline);
        let options = QueryCursorOptions::new().progress_callback(&mut progress);
        let mut cursor = QueryCursor::new();
        let mut stream = cursor.matches_with_options(query, node, text.as_bytes(), options);
        let mut matches = Vec::new();
        while let Some(found) = stream.next() {
            let captures = found.captures().iter().map(|capture| (names[capture.index as usize], capture.node));
            matches.push(Match { captures: captures.collect() });
        }
        // A cancelled query looks like a finished one.
        if stop_at(deadline).is_break() { Err(OverLimit::Time) } else { Ok(matches) }
    }
}
