//! Writes `internal/mcpcompat`, for rewrites in several packages that have to share state.

use std::collections::BTreeSet;

use super::{licence_header, without_unused};
use crate::lang::go::Node;
use crate::patch::go::context::{Context, finding};
use crate::patch::go::sdk::GO_SDK;
use crate::patch::go::usage::{COMPAT_FOLDER, Usage};
use crate::patch::model::rules::SDK_API_CHANGED;
use crate::workspace::paths;

const DOC: &str = "// Package mcpcompat lets clients on MCP protocol revision 2026-07-28 use what older clients use.\n";

/// One file of the package. Only the files and the functions that are called are written.
struct Part {
    name: &'static str,
    go_sdk: &'static str,
    mcp_go: &'static str,
    /// The file is written when one of these functions is called.
    serves: &'static [&'static str],
}

const PARTS: &[Part] = &[
    Part {
        name: "elicit.go",
        go_sdk: include_str!("go-sdk/elicit.go"),
        mcp_go: include_str!("mcp-go/elicit.go"),
        serves: &["Ask", "Elicit", "RequestElicitation"],
    },
    Part {
        name: "questions.go",
        go_sdk: include_str!("go-sdk/questions.go"),
        mcp_go: include_str!("mcp-go/questions.go"),
        serves: &["WithQuestions"],
    },
    Part {
        name: "park.go",
        go_sdk: include_str!("shared/park.go"),
        mcp_go: include_str!("shared/park.go"),
        serves: &["WithQuestions"],
    },
    // Only the sessions of go-sdk are asked directly, and so worth holding.
    Part { name: "call.go", go_sdk: include_str!("go-sdk/call.go"), mcp_go: "", serves: &["CallOf"] },
    Part {
        name: "handshake.go",
        go_sdk: include_str!("go-sdk/handshake.go"),
        mcp_go: include_str!("mcp-go/handshake.go"),
        serves: HANDSHAKE,
    },
    Part {
        name: "clients.go",
        go_sdk: include_str!("shared/clients.go"),
        mcp_go: include_str!("shared/clients.go"),
        serves: HANDSHAKE,
    },
];

const HANDSHAKE: &[&str] = &["NewServer", "AddBeforeInitialize", "AddAfterInitialize"];
const OPTIONAL: &[&str] = &[
    "Ask",
    "Elicit",
    "CreateMessage",
    "ListRoots",
    "RequestElicitation",
    "RequestSampling",
    "RequestRoots",
    "AddBeforeInitialize",
    "AddAfterInitialize",
];

/// The functions of the package that one module's rewrites call.
pub(in crate::patch::go) struct CompatPackage<'p> {
    import_path: String,
    called: BTreeSet<&'p str>,
    first_site: Option<Node<'p>>,
}

impl<'p> CompatPackage<'p> {
    /// `None` when the module has such a package already, which may have been edited since.
    pub(in crate::patch::go) fn new(usage: &Usage<'p>, cx: &Context<'p>) -> Option<Self> {
        let folder = paths::join(usage.module.folder(), COMPAT_FOLDER);
        let is_taken =
            usage.workspace.exists(&folder) || cx.draft.new_files.keys().any(|path| paths::parent(path) == folder);
        let import_path = format!("{}/{COMPAT_FOLDER}", usage.module.path());
        (!is_taken).then(|| Self { import_path, called: BTreeSet::new(), first_site: None })
    }

    /// How code at `site` names a function of the package.
    pub(in crate::patch::go) fn function(&mut self, name: &'p str, site: Node<'p>, cx: &mut Context<'p>) -> String {
        self.called.insert(name);
        self.first_site.get_or_insert(site);
        cx.qualifier(site, &self.import_path).unwrap_or_default() + name
    }

    pub(in crate::patch::go) fn write(self, usage: &Usage<'p>, cx: &mut Context<'p>) {
        let Some(site) = self.first_site else { return };
        let is_called = |name: &str| self.called.contains(name);
        let parts = PARTS.iter().filter(|part| part.serves.iter().any(|name| is_called(name)));
        for (index, part) in parts.enumerate() {
            let template = if usage.sdk.is(&GO_SDK) { part.go_sdk } else { part.mcp_go };
            let mut code = without_unused(template, OPTIONAL, is_called);
            // Go refuses an unused import, and this is the only one that goes with an optional function.
            if !code.contains("context.") {
                code = code.replace("\t\"context\"\n", "");
            }
            let text = [licence_header(site.source), if index == 0 { DOC } else { "" }, &code].concat();
            cx.draft.create(paths::join(usage.module.folder(), &format!("{COMPAT_FOLDER}/{}", part.name)), text);
        }
        warn_of_images(usage, site, cx);
    }
}

/// An image that copies chosen folders would be built without the new one.
fn warn_of_images<'p>(usage: &Usage<'p>, site: Node<'p>, cx: &mut Context<'p>) {
    let Some(image) = usage.workspace.file(&paths::join(usage.module.folder(), "Dockerfile")) else { return };
    let text = image.text().unwrap_or_default();
    let copies = text.lines().filter_map(|line| line.strip_prefix("COPY ")?.trim_end().rsplit_once(' '));
    let mut copied = copies.flat_map(|(sources, _)| sources.split_whitespace()).map(|path| paths::join("", path));
    if text.contains("go build") && !copied.any(|path| paths::is_within(COMPAT_FOLDER, &path)) {
        let message = format!("This now imports {COMPAT_FOLDER}, which {} does not seem to copy.", image.path());
        cx.draft.warn(finding(&SDK_API_CHANGED, site, message).remediation("Copy the new folder into the image too."));
    }
}
