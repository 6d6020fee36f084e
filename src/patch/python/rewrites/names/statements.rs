//! Edits import statements as little as a file's moves allow.

use std::collections::BTreeMap;

use super::plan::{FilePlan, Home, Move};
use crate::edit::{Edit, lines};
use crate::lang::python::{Import, Node, delete_items, from_import};
use crate::patch::python::context::Context;
use crate::patch::python::sdk::api;

pub(super) fn item(name: &str, local: &str) -> String {
    if name == local { name.to_owned() } else { format!("{name} as {local}") }
}

pub(super) fn rewrite(plan: &FilePlan, cx: &mut Context) {
    for imports in plan.module.imports.chunk_by(|a, b| a.statement == b.statement) {
        let statement = imports[0].statement;
        let moves: Vec<&Move> = plan.moves.iter().filter(|entry| entry.statement == statement).collect();
        let Some(main) = moves.iter().find(|entry| entry.home != Home::Nowhere).or(moves.first()) else { continue };
        let is_alone = statement.starts_line()
            && !statement.source.text[statement.end()..].trim_start_matches(' ').starts_with(';');
        if !is_alone && moves.iter().any(|entry| matches!(entry.home, Home::Helper { .. })) {
            cx.hold(statement, "This import shares its line with other code.", "Give it a line of its own.");
            continue;
        }
        cx.fix(main.import.map_or(statement, |it| it.name), reason(main), edits(imports, &moves, is_alone));
    }
}

fn reason(entry: &Move) -> String {
    let fate = api::fate(&entry.old);
    match (entry.name.as_str(), &fate) {
        ("Server", _) => "The low-level `Server` no longer has decorators for its handlers.".to_owned(),
        ("Message", _) => "A prompt now returns fastmcp's own `Message`.".to_owned(),
        (_, api::Fate::Kept) => format!("`{}` is no longer needed.", entry.old),
        (_, api::Fate::Removed) => format!("`{}` is not in the new SDK.", entry.old),
        (_, api::Fate::Moved(new)) => format!("`{}` is now `{new}`.", entry.old),
    }
}

fn edits(imports: &[Import], moves: &[&Move], is_alone: bool) -> Vec<Edit> {
    let (statement, from) = (imports[0].statement, imports[0].from);
    // The statement follows its module, unless that is gone or all of its names go to one other.
    let all_move =
        imports.iter().all(|import| moves.iter().any(|it| it.import.is_some_and(|it| it.item == import.item)));
    let first_home = moves.iter().filter(|it| all_move && it.import.is_some()).find_map(|entry| match &entry.home {
        Home::Module(module) => Some(module.clone()),
        _ => None,
    });
    let module = first_home.or_else(|| from.map(|from| api::fate(from.text()).path(from.text()).to_owned()));

    let (mut edits, mut leaving) = (Vec::new(), Vec::new());
    let mut added: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for entry in moves {
        match (&entry.home, entry.import) {
            (Home::Module(_), Some(import)) if import.is_wildcard() => {}
            (Home::Module(new), Some(import)) if from.is_none() => edits.push(import.name.replace(new)),
            (Home::Module(new), Some(import)) if Some(new) == module.as_ref() => {
                edits.push(import.item.replace(item(&entry.name, &entry.local)));
            }
            (home, import) => {
                leaving.extend(import.map(|import| import.item));
                if let Home::Module(new) = home {
                    added.entry(new).or_default().push(item(&entry.name, &entry.local));
                }
            }
        }
    }
    let indentation = statement.indentation();
    let separator = if is_alone { format!("\n{indentation}") } else { "; ".to_owned() };
    let added: Vec<String> = added.iter().map(|(module, names)| from_import(module, names, indentation)).collect();
    if leaving.len() == imports.len() {
        let is_inlined = moves.iter().any(|entry| matches!(entry.home, Home::Helper { .. }));
        return vec![match added.is_empty() {
            false => statement.replace(added.join(&separator)),
            true => remove(statement, is_alone && (is_inlined || !is_only_statement(statement))),
        }];
    }
    edits.extend(from.zip(module).map(|(from, module)| from.replace(module)));
    edits.extend(delete_items(&imports.iter().map(|import| import.item).collect::<Vec<_>>(), &leaving));
    let end = if is_alone { lines::line_end(statement.source.text, statement.end()) } else { statement.end() };
    edits.extend(added.iter().map(|line| Edit::insert(end, format!("{separator}{line}"))));
    edits
}

fn is_only_statement(statement: Node) -> bool {
    statement.parent().is_some_and(|block| block.is("block") && block.parts().len() == 1)
}

/// Deletes the statement's lines, or leaves `pass` where something has to stand.
fn remove(statement: Node, can_vanish: bool) -> Edit {
    if !can_vanish {
        return statement.replace("pass");
    }
    Edit::delete(lines::whole_lines(
        statement.source.text,
        statement.start()..lines::line_end(statement.source.text, statement.end()),
    ))
}

/// When an import that stood alone between blank lines is gone, one of them goes too.
pub(super) fn close_gaps(plan: &FilePlan, cx: &mut Context) {
    let source = plan.module.root.source.text;
    let Some(edits) = cx.draft.edits.get_mut(plan.module.root.source.file.path()) else { return };
    let starts: Vec<usize> = edits.iter().filter(|edit| edit.range.is_empty()).map(|edit| edit.range.start).collect();
    for edit in edits.iter_mut().filter(|edit| edit.text.is_empty()) {
        let (before, after) = (&source[..edit.range.start], &source[edit.range.end..]);
        let is_line =
            source[edit.range.clone()].starts_with("from ") && (before.is_empty() || before.ends_with("\n\n"));
        if is_line
            && after.starts_with('\n')
            && !starts.iter().any(|at| (edit.range.start..=edit.range.end).contains(at))
        {
            edit.range.end += 1;
        }
    }
}
