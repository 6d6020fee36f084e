//! One file of the workspace, read and parsed on first use.

use std::fs;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use aho_corasick::packed::Searcher;
use tree_sitter::Tree;

use super::paths;
use super::text::Text;
use crate::edit::{Edit, FileChange, lines};
use crate::finding::{Location, excerpt};
use crate::syntax::{self, Language, OverLimit};

/// Lock files, and bundles that must still be searched for the SDK, run far past the limit for parsing.
const MAX_FILE_BYTES: u64 = 64 * 1024 * 1024;
/// How much of a long line is shown on either side of a finding.
const EXCERPT_MARGIN: usize = 100;

/// One of these is in every file that names an SDK, the protocol or a retired error code.
/// Each spelling is listed because the vector search, which is several times faster, cannot ignore case.
/// On a processor without it every file passes.
static MCP_WORDS: LazyLock<Option<Searcher>> = LazyLock::new(|| {
    Searcher::new([
        "mcp",
        "Mcp",
        "MCP",
        "modelcontextprotocol",
        "ontext Protocol",
        "tools/list",
        "tools/call",
        "resources/read",
        "protocolVersion",
        "32001",
        "32002",
        "32003",
        "32004",
        "32042",
        "32_0",
    ])
});

/// Why a file cannot be used. Each message completes "the file …".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("could not be read: {0}")]
    Io(String),
    #[error("is larger than the limit of 64 MB")]
    TooLarge,
    #[error("is not TypeScript, JavaScript, Python or Go")]
    NotSource,
    #[error(transparent)]
    OverLimit(#[from] OverLimit),
}

#[derive(Debug)]
pub(crate) struct File {
    root: Arc<Path>,
    path: String,
    language: Option<Language>,
    mentions_mcp: OnceLock<bool>,
    names_this_tool: OnceLock<bool>,
    text: OnceLock<Result<Text, Unreadable>>,
    tree: Mutex<Option<Result<Tree, OverLimit>>>,
}

impl File {
    pub(super) fn new(root: Arc<Path>, path: String) -> Self {
        let language = Language::of_path(&path).or_else(|| script_language(&root, &path));
        Self {
            root,
            path,
            language,
            mentions_mcp: OnceLock::new(),
            names_this_tool: OnceLock::new(),
            text: OnceLock::new(),
            tree: Mutex::new(None),
        }
    }

    /// Relative to the workspace's root; see [`paths`].
    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn name(&self) -> &str {
        paths::file_name(&self.path)
    }

    pub(crate) fn folder(&self) -> &str {
        paths::parent(&self.path)
    }

    /// From the extension, or the `#!` line of a script without one.
    pub(crate) fn language(&self) -> Option<Language> {
        self.language
    }

    /// The cheap first filter: whether the text has `mcp`, `modelcontextprotocol` or a method of the protocol in it.
    /// Other files are not kept in memory unless their text is asked for. An unreadable file might, so it counts.
    pub(crate) fn mentions_mcp(&self) -> bool {
        let mentions = |read: &Result<Text, Unreadable>| match (read, &*MCP_WORDS) {
            (Ok(text), Some(words)) => words.find(text.as_str()).is_some(),
            _ => true,
        };
        *self.mentions_mcp.get_or_init(|| {
            if let Some(read) = self.text.get() {
                return mentions(read);
            }
            let read = self.read();
            let found = mentions(&read);
            if found {
                self.text.get_or_init(|| read);
            }
            found
        })
    }

    /// Whether the file may have a comment addressed to `mcp-migrate`. Each finding asks, so the answer is kept.
    pub(crate) fn names_this_tool(&self) -> bool {
        *self.names_this_tool.get_or_init(|| self.contains("mcp-migrate"))
    }

    /// UTF-8 with LF endings and no byte-order mark, whatever is on disk. Edits are offsets into this.
    pub(crate) fn text(&self) -> Result<&str, Unreadable> {
        self.decoded().map(Text::as_str)
    }

    /// Whether the text holds `needle`; false when it cannot be read.
    pub(crate) fn contains(&self, needle: &str) -> bool {
        self.text().is_ok_and(|text| memchr::memmem::find(text.as_bytes(), needle.as_bytes()).is_some())
    }

    /// The syntax tree of [`File::text`]. It is kept until the file's unit is done, so asking again is free.
    pub(crate) fn parse(&self) -> Result<Tree, Unreadable> {
        let (language, text) = (self.language.ok_or(Unreadable::NotSource)?, self.text()?);
        let mut kept = self.tree.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(kept.get_or_insert_with(|| syntax::parse(language, text)).clone()?)
    }

    /// Frees the tree, which is many times the size of the text.
    pub(crate) fn forget_tree(&self) {
        self.tree.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    /// Where `range` of the text is, for a finding. Use `0..0` for the file as a whole.
    pub(crate) fn location(&self, range: Range<usize>) -> Location {
        let text = self.text().unwrap_or_default();
        let start = text.floor_char_boundary(range.start);
        let line = lines::line_start(text, start)..lines::line_end(text, start);
        let end = text.floor_char_boundary(range.end.clamp(start, line.end).min(start + 2 * EXCERPT_MARGIN));
        let from = text.floor_char_boundary(start.saturating_sub(EXCERPT_MARGIN)).max(line.start);
        let to = text.floor_char_boundary(end + EXCERPT_MARGIN).min(line.end);
        let within = |range: Range<usize>| range.start - line.start..range.end - line.start;
        let (excerpt, highlight) = excerpt(&text[line.clone()], within(from..to), within(start..end));
        let column = text[line.start..start].chars().count() + 1;
        Location { path: self.path.clone(), line: lines::line_number(text, start), column, excerpt, highlight }
    }

    pub(crate) fn uses_crlf(&self) -> bool {
        self.decoded().is_ok_and(|text| text.ending_at(0) == "\r\n")
    }

    /// The change that arranged `edits` make on disk; `None` when the file's encoding cannot hold them.
    pub(crate) fn change(&self, edits: Vec<Edit>) -> Option<FileChange> {
        let text = self.decoded().ok()?;
        let (before, after) = (text.encode(&[])?, text.encode(&edits)?);
        Some(FileChange { path: self.path.clone(), before: Some(before), after, text: text.as_str().to_owned(), edits })
    }

    fn decoded(&self) -> Result<&Text, Unreadable> {
        self.text.get_or_init(|| self.read()).as_ref().map_err(Clone::clone)
    }

    fn read(&self) -> Result<Text, Unreadable> {
        read_text(&self.root.join(&self.path), self.language)
    }
}

pub(super) fn read_text(path: &Path, language: Option<Language>) -> Result<Text, Unreadable> {
    let failed = |error: std::io::Error| Unreadable::Io(error.to_string());
    let file = fs::File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    if size > MAX_FILE_BYTES {
        return Err(Unreadable::TooLarge);
    }
    let mut bytes = Vec::with_capacity(usize::try_from(size).unwrap_or_default() + 1);
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(failed)?;
    Ok(Text::decode(&bytes, language))
}

pub(super) fn script_language(root: &Path, path: &str) -> Option<Language> {
    if paths::file_name(path).contains('.') {
        return None;
    }
    let mut start = [0; 128];
    let length = fs::File::open(root.join(path)).ok()?.read(&mut start).ok()?;
    Language::of_shebang(String::from_utf8_lossy(&start[..length]).lines().next()?)
}
