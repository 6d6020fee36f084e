//! Tells code that only logs from code that does something.

use crate::lang::go::Node;
use crate::lang::words::words;

const VERBS: &[&str] = &[
    "print", "printf", "println", "debug", "debugf", "info", "infof", "warn", "warnf", "warning", "error", "errorf",
    "trace", "tracef", "log", "logf",
];
const LOGGERS: &[&str] =
    &["log", "logs", "logger", "logging", "slog", "klog", "glog", "logr", "logrus", "zerolog", "zap", "otel", "span"];

/// Loggers are mostly of types that cannot be seen, so beyond the known packages whole words have to tell.
pub(super) fn is_logging(call: Node<'_>) -> bool {
    let Some(function) = call.field("function") else { return false };
    let is_logger = |text: &str| words(text).iter().any(|word| LOGGERS.contains(&word.as_str()));
    match function.symbol() {
        Some(symbol) if symbol.package == "fmt" => {
            symbol.name.starts_with("Print") || symbol.name.starts_with("Fprint")
        }
        Some(symbol) if is_logger(symbol.package) => true,
        _ => {
            let name = function.last_name().map_or("", Node::text);
            let is_verb = words(name).first().is_some_and(|word| VERBS.contains(&word.as_str()));
            is_verb
                || name == "SetAttributes"
                || function.field("operand").is_some_and(|operand| is_logger(operand.text()))
        }
    }
}

/// Whether a function or block changes nothing outside itself, and calls only to log or to read.
pub(super) fn only_logs(body: Node<'_>) -> bool {
    body.descendants().all(|code| match code.kind() {
        "expression_statement" => code.first().is_some_and(is_logging),
        "assignment_statement" | "inc_statement" | "dec_statement" => written_variable(code).is_some_and(|name| {
            name.parent().is_some_and(|it| it.kind() != "parameter_declaration") && body.contains(name)
        }),
        "go_statement" | "send_statement" => false,
        "return_statement" => body.is_function(),
        _ => true,
    })
}

/// The declaration of the variable that a statement stores into.
pub(super) fn written_variable(statement: Node<'_>) -> Option<Node<'_>> {
    let target = statement.field("left").unwrap_or(statement).first()?;
    std::iter::successors(Some(target), |code| code.field("operand")).last()?.declaration()
}
