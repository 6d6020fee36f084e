//! Where a new import goes: among the others, and never above a `#!` line, a licence or a directive.

use crate::edit::{Edit, lines};
use crate::lang::typescript::{File, ModuleSystem, Node};

/// The last statement of the first run of imports.
pub(super) fn last_import(file: &File, system: ModuleSystem) -> Option<Node<'_>> {
    let is_import = |statement: &Node<'_>| match system {
        ModuleSystem::Es => statement.is("import_statement"),
        ModuleSystem::CommonJs => {
            let is_require = |node: Node<'_>| node.text() == "require" && node.function().is_none();
            matches!(statement.kind(), "lexical_declaration" | "variable_declaration")
                && statement.descendants().any(is_require)
        }
    };
    file.root().children().skip_while(|child| !is_import(child)).take_while(is_import).last()
}

/// Adds `statements` on lines of their own: below `anchor`, or else above the file's code.
pub(super) fn add(file: &File, anchor: Option<Node<'_>>, statements: &[String]) -> Option<Edit> {
    let block = Some(statements.join("\n")).filter(|block| !block.is_empty())?;
    let Some(anchor) = anchor else { return Some(Edit::insert(start_of_code(file), format!("{block}\n\n"))) };
    let (text, end) = (file.text(), lines::line_end(file.text(), anchor.end()));
    let rest = text[anchor.end()..end].trim();
    Some(if end < text.len() && (rest.is_empty() || rest.starts_with("//")) {
        Edit::insert(end + 1, format!("{block}\n"))
    } else {
        Edit::insert(anchor.end(), format!("\n{block}\n"))
    })
}

/// Where the first statement starts, with the documentation that belongs to it.
fn start_of_code(file: &File) -> usize {
    let is_preamble = |node: &Node<'_>| {
        node.is("hash_bang_line")
            || (node.is("expression_statement") && node.first().is_some_and(|inner| inner.is("string")))
    };
    let Some(first) = file.root().children().find(|node| !is_preamble(node)) else { return file.text().len() };
    let above = file.root().all_children().take_while(|part| *part != first).last();
    let is_documentation = |comment: &Node<'_>| {
        let is_header = ["Copyright", "SPDX", "@license", "@file"].iter().any(|word| comment.text().contains(word));
        comment.text().starts_with("/**")
            && !is_header
            && file.text()[comment.end()..first.start()].matches('\n').count() < 2
    };
    above.filter(is_documentation).unwrap_or(first).start()
}
