//! The modules that a file imports, in any of the languages. The grammars' node names never clash.

use tree_sitter::Node;

use crate::syntax::NodeExt;

/// The modules of the SDKs that have rewrites, and of the frameworks on them. Each stands for those below it too.
const SDK_MODULES: &[&str] = &[
    "@modelcontextprotocol",
    "mcp",
    "mcp_types",
    "fastmcp",
    "fastapi_mcp",
    "mcp-handler",
    "mcp-framework",
    "xmcp",
    "@rekog/mcp-nest",
    "github.com/modelcontextprotocol",
    "github.com/mark3labs/mcp-go",
];

pub(crate) struct Import<'t> {
    pub(crate) module: &'t str,
    /// The names that stand for the module or its parts in the file.
    pub(crate) names: Vec<&'t str>,
}

impl Import<'_> {
    /// Whether the module is one of `families`, or lies below one.
    pub(crate) fn is_from(&self, families: &[&str]) -> bool {
        let module = self.module.strip_prefix("npm:").unwrap_or(self.module);
        let mut rests = families.iter().filter_map(|family| module.strip_prefix(family));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['/', '.', '@']))
    }

    pub(crate) fn is_sdk(&self) -> bool {
        self.is_from(SDK_MODULES)
    }
}

/// Every import at any depth, in source order.
pub(crate) fn imports<'t>(root: Node<'t>, text: &'t str) -> Vec<Import<'t>> {
    let mut found = Vec::new();
    for node in root.descendants() {
        let Some((path, binder)) = parts_of_import(node, text) else { continue };
        let module = path.text(text).trim_matches(['"', '\'', '`']);
        let is_name = |part: &Node<'_>| part.kind().contains("identifier") && (binder == path || !path.encloses(*part));
        let mut names: Vec<&str> = binder.descendants().filter(is_name).map(|name| name.text(text)).collect();
        if node.kind() == "import_spec" && names.is_empty() {
            // A Go package is called after the end of its path, without a version and often without a `go-`.
            let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|rest| rest.parse::<u32>().is_ok());
            names
                .extend(module.rsplit('/').find(|part| !is_version(part)).into_iter().flat_map(|last| last.split('-')));
        }
        found.push(Import { module, names });
    }
    found
}

/// For a node that imports, the module's path and the code that gives it names.
fn parts_of_import<'t>(node: Node<'t>, text: &str) -> Option<(Node<'t>, Node<'t>)> {
    match node.kind() {
        "import_statement" | "export_statement" => Some((node.field("source")?, node)),
        "import_from_statement" => Some((node.field("module_name")?, node)),
        "import_spec" => Some((node.field("path")?, node)),
        "dotted_name" | "aliased_import" if node.parent()?.kind() == "import_statement" => {
            Some((node.field("name").unwrap_or(node), node))
        }
        "call_expression" if matches!(node.field("function")?.text(text), "require" | "import") => {
            let path = node.field("arguments")?.named_child(0).filter(|path| path.kind() == "string")?;
            let declarator = node.ancestors().take(3).find(|outer| outer.kind() == "variable_declarator");
            Some((path, declarator.and_then(|declarator| declarator.field("name")).unwrap_or(path)))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Language, parse};

    fn read(language: Language, text: &str) -> Vec<String> {
        let tree = parse(language, text).unwrap();
        let show = |import: &Import<'_>| format!("{}: {}", import.module, import.names.join(" "));
        imports(tree.root_node(), text).iter().map(show).collect()
    }

    #[test]
    fn each_language_gives_modules_and_names() {
        let script = "import a, { b } from 'x';\nconst { c } = require('y');\n// import d from 'z'\n";
        assert_eq!(read(Language::Tsx, script), ["x: a b", "y: c"]);
        assert_eq!(read(Language::Python, "import a, b as c\nfrom d.e import f\n"), ["a: a", "b: c", "d.e: f"]);
        let go = "package p\nimport (\n\t\"h.io/a/go-mcp/v2\"\n\tb \"h.io/c\"\n)\n";
        assert_eq!(read(Language::Go, go), ["h.io/a/go-mcp/v2: go mcp", "h.io/c: b"]);
    }
}
