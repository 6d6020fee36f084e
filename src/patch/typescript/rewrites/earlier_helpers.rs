//! Mends the helpers that an earlier release generated, unless somebody has edited them. Those are reported.
//!
//! ```diff
//! -if (era === "legacy") Reflect.set(coreOf(server), "_negotiatedProtocolVersion", undefined);
//! +const copy = { ...unconnected, onclose: undefined };
//! ```

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::lang::typescript::{Dialect, File, Node, compose};
use crate::patch::facts::{self, Diagnosis};
use crate::patch::typescript::compat::Helper;
use crate::patch::typescript::compat::entry::{
    CONNECT_HTTP, CONNECT_STDIO_WITH_HOOKS, CREATE_TRANSPORT, MODERN_HANDLER,
};
use crate::patch::typescript::context::{Context, is_product};

static EARLIER: LazyLock<Earlier> =
    LazyLock::new(|| facts::load(include_str!("../../../../queries/typescript/helpers.toml")));
static REPLACEMENTS: [&Helper; 4] = [&CONNECT_STDIO_WITH_HOOKS, &CONNECT_HTTP, &MODERN_HANDLER, &CREATE_TRANSPORT];

const REMEDY: &str =
    "It cannot be replaced as it stands. Restore the generated text and run `patch` again, or make the change by hand.";

#[derive(Deserialize)]
struct Earlier {
    outdated: Vec<Outdated>,
}

#[derive(Deserialize)]
struct Outdated {
    sign: String,
    functions: BTreeMap<String, Vec<String>>,
    #[serde(flatten)]
    diagnosis: Diagnosis,
}

pub(crate) fn mend(cx: &mut Context<'_>) {
    let modules = cx.program.files_containing(&["function connectStdio", "function modernHandler"]);
    for file in modules.into_iter().filter(|file| !file.is_test() && !is_product(file)) {
        EARLIER.outdated.iter().for_each(|row| mend_functions(cx, file, row));
    }
}

fn mend_functions<'a>(cx: &mut Context<'a>, file: &'a File, row: &Outdated) {
    let is_listed = |function: &Node<'a>| function.key().is_some_and(|name| row.functions.contains_key(name));
    let functions: Vec<_> = file.nodes("function_declaration").filter(is_listed).collect();
    let Some(faulty) = functions.iter().find(|function| function.text().contains(&row.sign)) else { return };
    let name = faulty.field("name").unwrap_or(*faulty);
    let finding = row.diagnosis.finding(cx.location(name), name.text());
    let replacement = |function: &Node<'a>| {
        let name = function.key()?;
        row.functions[name].contains(&fingerprint(*function)).then(|| current_text(cx, file, name))?
    };
    let Some(texts) = functions.iter().map(replacement).collect::<Option<Vec<String>>>() else {
        return row.diagnosis.effect.apply(finding.remediation(REMEDY), cx.draft);
    };
    cx.draft.fix(finding, functions.iter().zip(texts).map(|(function, text)| function.replace(text)));
}

/// Today's function of this name, with the types that the earlier module imports.
fn current_text(cx: &Context<'_>, file: &File, name: &str) -> Option<String> {
    let source = REPLACEMENTS.iter().find(|helper| helper.name == name)?.source;
    let source = source.replace(": AnyServer", ": McpServer | Server").replace("as AnyServer", "as Server");
    let dialect = Dialect { has_types: file.is_typescript(), system: cx.module_system(file) };
    let module = compose(&[&source], &[name], dialect, file.style())?.text;
    let start = module.find(&format!("async function {name}")).or_else(|| module.find(&format!("function {name}")))?;
    Some(module[start..module.rfind("\n}\n")? + "\n}".len()].to_owned())
}

/// A hash (FNV-1a) of a function's text, without its comments and without what a formatter may change.
fn fingerprint(function: Node<'_>) -> String {
    let code = function.text().lines().map(|line| line.split("//").next().unwrap_or_default());
    let bytes = code.flat_map(str::bytes).filter(|byte| !b" \t\r;,'\"()".contains(byte));
    let hash =
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
    format!("{hash:016x}")
}
