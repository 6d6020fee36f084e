//! The standalone `fastmcp`: tests that expect a prompt to refuse missing arguments, which now raises another class.
//!
//! `pytest.raises(ValueError, match="Missing required arguments")` becomes `pytest.raises(ValidationError, …)`.

use crate::lang::python::{Call, Node};
use crate::patch::python::context::Context;
use crate::patch::python::scan::Scan;

pub(super) fn rewrite<'a>(scan: &Scan<'a>, cx: &mut Context<'a>) {
    for raises in scan.functions(&["raises"]).filter(|call| scan.in_test(call.code)) {
        let Some(&class) = raises.positional().first() else { continue };
        if expects_missing_arguments(&raises, class) {
            let own = cx.spell(class, "<fastmcp.exceptions.ValidationError>");
            cx.fix(class, "Missing arguments now raise `fastmcp.exceptions.ValidationError`.", [class.replace(own)]);
        }
    }
}

fn expects_missing_arguments(raises: &Call, class: Node) -> bool {
    let wording = raises.keyword_value("match").and_then(Node::string);
    let renders = raises.code.statement().text().contains(".render");
    class.text() == "ValueError"
        && renders
        && wording.is_some_and(|it| it.text().contains("Missing required arguments"))
}
