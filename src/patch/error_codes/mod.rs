//! Rewrites a retired error number only where it is sent, its meaning shows, and nothing else depends on it.
//!
//! Most uses of these numbers in public code belong to other protocols or to the application, so anything less is left and reported.

mod codes;
mod flow;
mod meaning;
mod source;
#[cfg(test)]
mod tests;
mod ties;

use std::cell::OnceCell;

use tree_sitter::Node;

use crate::edit::Edit;
use crate::finding::{Finding, Severity};
use crate::syntax::{Language, NodeExt};
use crate::workspace::{File, Workspace};
use codes::{Code, NOT_FOUND};
use flow::Flow;
use meaning::Evidence;
use source::{Literal, Source};

/// One retired number, with its edit when the change is safe.
pub(super) struct Site {
    pub(super) finding: Finding,
    pub(super) edit: Option<Edit>,
}

enum Verdict {
    Rewrite,
    /// It is sent with the retired meaning, and this depends on its value.
    Tied(String),
    /// Something depends on its value, and it was not seen to be sent with the retired meaning.
    Entangled(String),
    Received,
    InTest,
    ChosenByVersion,
    MeaningNotShown,
    NotSeenSent,
    NotMcp,
}

/// Whether `file` may hold a retired number.
pub(super) fn may_concern(file: &File) -> bool {
    file.text().is_ok_and(codes::may_occur_in)
}

/// The sites of each of `files`, which are of one language and one package.
pub(super) fn examine(workspace: &Workspace, files: &[&File]) -> Vec<Vec<Site>> {
    let Some(first) = files.first() else { return Vec::new() };
    let family = |file: &File| {
        file.language().map(|language| if language.is_script() { Language::TypeScript } else { language })
    };
    let around = workspace.files_under(workspace.package_folder_of(first));
    let members: Vec<&File> = around.iter().filter(|file| family(file) == family(first)).collect();
    let trees = vec![OnceCell::new(); members.len()];
    let package = ties::Package::new(&members, &trees);
    let sites = files.iter().map(|file| sites_of(&package, file)).collect();
    members.iter().copied().for_each(File::forget_tree);
    sites
}

fn sites_of(package: &ties::Package<'_>, file: &File) -> Vec<Site> {
    if let Err(why) = file.parse()
        && file.contains("resources/read")
    {
        return vec![Site { finding: crate::patch::model::unreadable(file, &why), edit: None }];
    }
    let Some(source) = package.source(file) else { return Vec::new() };
    source.literals.iter().filter_map(|literal| site(source, literal, judge(package, source, literal))).collect()
}

fn judge(package: &ties::Package<'_>, source: &Source<'_>, literal: &Literal<'_>) -> Verdict {
    let (code, text) = (literal.code, source.text);
    let flow = flow::follow(literal.value, text);
    let verdict = match flow {
        Flow::Named { name, declaration } if !source.is_test => {
            judge_constant(package, source, code, name, declaration)
        }
        Flow::Sent(carrier) if !source.is_mcp && !source.is_test => {
            let is_likely = meaning::of_sent(code, carrier, source) == Evidence::Shown && package.has_mcp_code();
            return if is_likely {
                Verdict::Entangled("nothing in this file shows that it speaks MCP".into())
            } else {
                Verdict::NotMcp
            };
        }
        _ if !source.is_mcp => Verdict::NotMcp,
        _ if source.is_test => Verdict::InTest,
        Flow::Received => Verdict::Received,
        _ if meaning::is_chosen_by_version(code, literal.value, source) => Verdict::ChosenByVersion,
        Flow::Sent(carrier) if meaning::of_sent(code, carrier, source) == Evidence::Shown => Verdict::Rewrite,
        Flow::Sent(_) => Verdict::MeaningNotShown,
        Flow::Computed => Verdict::Entangled("other values are computed from it".into()),
        Flow::Named { .. } | Flow::Unknown => Verdict::NotSeenSent,
    };
    if !matches!(verdict, Verdict::Rewrite) {
        return verdict;
    }
    if is_in_broken_statement(source.root, literal.value) {
        return Verdict::Tied("its statement has a syntax error".into());
    }
    package
        .own_comparison(code, source.file)
        .map_or(verdict, |place| Verdict::Tied(format!("{place} tests for the old number")))
}

fn judge_constant(
    package: &ties::Package<'_>,
    source: &Source<'_>,
    code: &Code,
    name: Node<'_>,
    declaration: Node<'_>,
) -> Verdict {
    let spelling = name.text(source.text);
    if !source.is_mcp && !package.has_mcp_code() {
        return Verdict::NotMcp;
    }
    let uses = package.uses(code, source, name);
    let is_shown = !uses.sent.contains(&Evidence::Contradicted)
        && (code.is_named_by(spelling)
            || (*code == NOT_FOUND && !uses.sent.is_empty() && !uses.sent.contains(&Evidence::Silent)));
    let in_use = uses.other.map(|place| format!("{place} depends on the value of `{spelling}`"));
    let tie = ties::in_declaration(code, declaration, source.text).map(str::to_owned).or(in_use);
    match tie {
        _ if !source.is_mcp && !uses.is_in_mcp_code => Verdict::NotMcp,
        _ if uses.is_chosen_by_version || codes::has_any(spelling, &["legacy", "deprecated"]) => {
            Verdict::ChosenByVersion
        }
        _ if !is_shown => Verdict::MeaningNotShown,
        Some(tie) if uses.sent.is_empty() => Verdict::Entangled(tie),
        Some(tie) => Verdict::Tied(tie),
        None if uses.sent.is_empty() => Verdict::NotSeenSent,
        None => Verdict::Rewrite,
    }
}

fn statement_of(value: Node<'_>) -> Option<Node<'_>> {
    value.ancestors().find(|node| node.kind().ends_with("_statement") || node.kind().ends_with("_declaration"))
}

fn is_in_broken_statement(root: Node<'_>, value: Node<'_>) -> bool {
    statement_of(value).unwrap_or(root).has_error() || value.ancestors().any(|node| node.is_error())
}

fn site(source: &Source<'_>, literal: &Literal<'_>, verdict: Verdict) -> Option<Site> {
    let Code { old, meaning, rule, .. } = literal.code;
    let finding = |message: String| Finding::in_source(rule, source.file.location(literal.value.byte_range()), message);
    // The other numbers were only ever drafts, so without their meaning they are the application's own.
    let doubt = if *literal.code == NOT_FOUND { Severity::Warning } else { Severity::Info };
    let left = |severity: Severity, reason: &str, remedy: &str| {
        finding(format!("-{old} is left alone: {reason}.")).severity(severity).remediation(remedy)
    };
    let Some(new) = literal.code.new else {
        let severity = if matches!(verdict, Verdict::Received | Verdict::InTest | Verdict::ChosenByVersion) {
            Severity::Info
        } else {
            Severity::Warning
        };
        let finding = left(
            severity,
            "it is retired, and no number replaces it",
            "For new clients, return an `input_required` result with a URL elicitation.",
        );
        return (!matches!(verdict, Verdict::NotMcp)).then_some(Site { finding, edit: None });
    };
    let send_new =
        format!("If it is sent for {meaning}, send -{new}. Otherwise pick a number outside -32768 to -32000.");
    let mut edit = None;
    let finding = match verdict {
        Verdict::NotMcp => return None,
        Verdict::Rewrite => {
            edit = Some(Edit::replace(
                literal.digits.byte_range(),
                literal.code.respell(literal.digits.text(source.text))?,
            ));
            finding(format!("-{old} is sent for {meaning}, which is now -{new}."))
        }
        Verdict::Tied(tie) => left(
            rule.severity,
            &format!("it is sent for {meaning}, but {tie}"),
            &format!("Send -{new}, and keep the old number only where errors are received."),
        ),
        Verdict::Entangled(tie) => left(doubt, &tie, &send_new).inferred(),
        Verdict::Received if accepts_successor(source, literal) => {
            left(Severity::Info, &format!("it is received, and -{new} is handled too"), "Nothing to do.")
        }
        Verdict::Received => left(
            doubt,
            "it is received here, and older servers still send it",
            &format!("If it stands for {meaning}, accept -{new} as well."),
        )
        .inferred(),
        Verdict::InTest => left(
            Severity::Info,
            "it is in a test, which may play or expect an old server",
            &format!("Expect -{new} from a migrated server."),
        ),
        Verdict::ChosenByVersion => {
            left(Severity::Info, "the code keeps it for old clients on purpose", "Nothing to do.")
        }
        Verdict::MeaningNotShown => {
            left(doubt, &format!("nothing shows that it means {meaning}"), &send_new).inferred()
        }
        Verdict::NotSeenSent => left(doubt, "it was not seen to be sent", &send_new).inferred(),
    };
    Some(Site { finding, edit })
}

fn accepts_successor(source: &Source<'_>, literal: &Literal<'_>) -> bool {
    statement_of(literal.value).is_some_and(|statement| source.says(statement, literal.code.successor()))
}
