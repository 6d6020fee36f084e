use proptest::prelude::*;

use super::*;
use crate::edit;
use crate::workspace::Workspace;

fn with_program<T>(files: &[(&str, &str)], look: impl for<'a> FnOnce(&'a Program<'a>) -> T) -> T {
    let (_folder, workspace) = Workspace::of(files);
    let sources = Sources::new(workspace.files().iter().collect(), &[("core", Some("@own/core"))]);
    look(&Program::new(&sources))
}

/// What the receiver of each `.probe()` holds.
fn probed(files: &[(&str, &str)]) -> Vec<String> {
    with_program(files, |program| {
        let describe = |value: &Value<'_>| match value {
            Value::External { module, path, .. } => format!("{module}:{path}"),
            other => format!("{other:?}").split('(').next().unwrap().to_owned(),
        };
        let held =
            |call| program.values(Call::method(&call).unwrap().0).iter().map(describe).collect::<Vec<_>>().join(" ");
        program.calls_to("probe").into_iter().map(held).collect()
    })
}

#[test]
fn every_way_to_import_leads_to_the_same_export() {
    for source in [
        "import { S as T } from 'sdk'; new T().probe()",
        "import * as sdk from 'sdk'; new sdk.S().probe()",
        "import sdk = require('sdk'); (new sdk.S() as any)!.probe()",
        "const { S: T } = require('sdk'); let s; s ??= new T(); s.probe()",
        "const m = __importStar(require('sdk')); (0, m.S)().probe()",
        "import('sdk').then(({ S }) => new S().probe())",
        "const [, { S }] = await Promise.all([import('x'), import('sdk')]); await new S().probe<T>()",
        "import type { S } from 'sdk'; export const f = (s?: Readonly<S> | null) => s?.probe()",
        "import { S } from 'sdk'; interface O { s: S } export function f({ s }: O) { s.probe() }",
        "import { S } from 'sdk'; class A extends S {} class B { private s = new S(); f() { this.s.probe() } }",
        "import { S } from 'sdk'; const all = new Map(); all.set(1, new S()); all.get(1).probe()",
        "import { S } from 'sdk'; const all = []; all.push({ s: new S() }); for (const { s } of all) s.probe()",
    ] {
        assert_eq!(probed(&[("a.ts", source)]), ["sdk:S()"], "{source}");
    }
}

#[test]
fn an_inner_name_hides_an_import() {
    let source =
        "import { S } from 'sdk'; function f() { class S {} new S().probe() } { const S = () => 1; S().probe() }";
    assert_eq!(probed(&[("a.ts", source)]), ["Instance", "Literal"]);
}

#[test]
fn an_argument_is_followed_into_a_file_that_imports_nothing() {
    let cases = [
        (
            "export function add(s) { s.probe() }",
            "export * from './c.js'",
            "import { add as put } from './b.js'; put(s)",
        ),
        ("module.exports = function (s) { s.probe() }", "", "require('./c')(s)"),
        ("exports.add = (s) => s.probe()", "", "const c = require('./c.js'); (0, c.add)(s)"),
        (
            "export default class { constructor(s) { this.s = s } go() { this.s.probe() } }",
            "",
            "import C from '@/c'; new C(s)",
        ),
        (
            "export class T { add({ s }) { s.probe() } }",
            "",
            "import { T } from './c.js'; [new T()].forEach((t) => t.add({ s }))",
        ),
    ];
    for (callee, barrel, caller) in cases {
        let caller = format!("import {{ S }} from 'sdk'; const s = new S(); {caller}");
        assert_eq!(probed(&[("a.js", &caller), ("b.js", barrel), ("c.js", callee)]), ["sdk:S()"], "{callee}");
    }
}

#[test]
fn members_of_one_workspace_are_followed_by_name() {
    let files = [
        ("app/a.ts", "import { make } from '@own/core'; make().probe()"),
        ("core/src/index.ts", "import { S } from 'sdk'; export const make = async () => new S()"),
    ];
    assert_eq!(probed(&files), ["sdk:S()"]);
}

#[test]
fn cycles_and_long_chains_end() {
    let chain: String = (1..2000).map(|n| format!("const v{n} = v{};", n - 1)).collect();
    assert_eq!(probed(&[("a.js", &format!("{chain} v1999.probe()"))]), ["Unknown"]);
    assert_eq!(probed(&[("a.js", "const a = () => b(), b = () => a(); a().probe()")]), [""]);
}

/// `source` after names that end in `Schema` move to `core`, `Old` becomes `New`, and the rest move to `next`.
fn reimported(path: &str, source: &str, requests: &[(&str, &str, bool)]) -> String {
    with_program(&[(path, source)], |program| {
        let file = program.files_containing(&[""])[0];
        let mut imports = Imports::new(file, file.module_system().unwrap());
        for load in file.loads("sdk") {
            let Form::Named { list, statement } = load.form else { continue };
            imports.adopt(
                &load,
                (list, statement),
                if path.ends_with(".cjs") { Loading::Required } else { Loading::AsWritten },
                |entry| {
                    let name = entry.key()?.replace("Old", "New");
                    Some((if name.ends_with("Schema") { "core" } else { "next" }.to_owned(), name))
                },
            );
        }
        requests.iter().for_each(|(module, name, is_type)| drop(imports.request(module, name, *is_type)));
        edit::apply(file.text(), [imports.renames(), imports.edits().unwrap()].concat()).unwrap()
    })
}

#[test]
fn lists_are_split_joined_and_renamed() {
    let source = "import { A } from 'sdk/a'\nimport {\n\tBSchema, // why\n\tOld\n} from 'sdk/b'\nnew Old()\n";
    let expected = "import { A, New, type T } from 'next'\nimport {\n\tBSchema // why\n} from 'core'\nimport { h } from './h.js'\nnew New()\n";
    assert_eq!(reimported("a.ts", source, &[("next", "T", true), ("./h.js", "h", false)]), expected);
}

#[test]
fn a_taken_name_becomes_an_alias() {
    let source = "const { Old } = await import(\"sdk\");\nconst New = 1, h = Old;\n";
    let expected = "const { h: mcpH } = require(\"./h.cjs\");\n\nconst { New: Old } = require(\"next\");\nconst New = 1, h = Old;\n";
    assert_eq!(reimported("a.cjs", source, &[("./h.cjs", "h", false)]), expected);
}

#[test]
fn a_first_import_goes_below_the_header() {
    let source = "#!/usr/bin/env node\n// Licence\n\n/** Adds. */\nexport function add() {}\n";
    let expected =
        "#!/usr/bin/env node\n// Licence\n\nimport { h } from \"./h.js\";\n\n/** Adds. */\nexport function add() {}\n";
    assert_eq!(reimported("a.js", source, &[("./h.js", "h", false)]), expected);
}

#[test]
fn a_composed_module_takes_the_dialect_of_its_project() {
    let source = "import { a, type T } from \"m\";\nimport { b } from \"./b.js\";\n\n/** A name. */\ntype N = string;\n\n\
        /** Does it. */\nexport function f(x: T): N;\nexport function f<X>(x?: X): N {\n  return a(\"-\", (x as T).y!, b);\n}\n";
    let style = Style { quote: '\'', semicolon: "", indent: "\t".into(), padding: " ", layout: Layout::default() };
    let composed =
        compose(&[source], &["f"], Dialect { has_types: false, system: ModuleSystem::CommonJs }, &style).unwrap();
    let expected = "const { a } = require('m')\n\n/** Does it. */\nfunction f(x) {\n\treturn a('-', x.y, b)\n}\n\nmodule.exports = { f }\n";
    assert_eq!((composed.text.as_str(), composed.modules), (expected, vec!["m".to_owned()]));
    let typed = compose(&[source], &["f"], Dialect { has_types: true, system: ModuleSystem::Es }, &style).unwrap();
    assert!(
        typed.text.starts_with("import { a, type T } from 'm'\n\n/** A name. */\ntype N = string\n"),
        "{}",
        typed.text
    );
}

#[test]
fn a_file_without_spaces_in_its_braces_gets_none() {
    let source = "import {a} from 'a';\nconst b = {a};\n";
    assert!(reimported("a.js", source, &[("./h.js", "h", false)]).contains("import {h} from './h.js';"));
    let style = Style { quote: '"', semicolon: ";", indent: "  ".into(), padding: "", layout: Layout::default() };
    let helper = "export function f({ a }: { a: { b: 1 } }): object {\n  return { a, c: {}, d: `${a}` };\n}\n";
    let composed = compose(&[helper], &["f"], Dialect { has_types: true, system: ModuleSystem::Es }, &style).unwrap();
    assert_eq!(composed.text, "export function f({a}: {a: {b: 1}}): object {\n  return {a, c: {}, d: `${a}`};\n}\n");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn no_text_makes_evaluation_panic(words in prop::collection::vec(prop::sample::select(vec![
        "import", "export", "from", "'sdk'", "'./a.ts'", "require", "const", "class", "function", "extends", "new", "this", "é",
        "a", "b", "probe", "(", ")", "{", "}", "[", "]", ".", ",", "=", "=>", ":", ";", "*", "...", "`", "\n", "as", "type",
    ]), 0..60)) {
        with_program(&[("a.ts", &words.join(" "))], |program| {
            let file = program.files_containing(&[""])[0];
            file.loads("sdk");
            file.root().descendants().for_each(|node| drop(program.values(node)));
        });
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Module 0 exports the class. Every module re-exports others, in circles too.
    #[test]
    fn a_name_is_found_exactly_when_re_exports_lead_to_it(links in prop::collection::vec((0..12usize, 0..12usize), 0..50)) {
        let mut sources = vec![String::new(); 12];
        sources[0] += "export { S } from 'sdk';\n";
        for (from, to) in &links {
            sources[*from] += &format!("export * from './m{to}';\n");
        }
        let mut has_it = std::collections::BTreeSet::from([0]);
        for _ in 0..12 {
            let reached: Vec<usize> = links.iter().filter(|(_, to)| has_it.contains(to)).map(|(from, _)| *from).collect();
            has_it.extend(reached);
        }
        let probes: String = (0..12).map(|n| format!("import {{ S as S{n} }} from './m{n}';\nS{n}.probe();\n")).collect();
        let paths: Vec<String> = (0..12).map(|number| format!("m{number}.ts")).collect();
        let mut files: Vec<(&str, &str)> = paths.iter().zip(&sources).map(|(path, text)| (path.as_str(), text.as_str())).collect();
        files.push(("use.ts", &probes));
        let found: Vec<bool> = probed(&files).iter().map(|held| held.contains("sdk:S")).collect();
        prop_assert_eq!(found, (0..12).map(|number| has_it.contains(&number)).collect::<Vec<_>>());
    }

    /// Variables, functions, classes and types that are defined through each other.
    #[test]
    fn definitions_in_a_circle_end_and_invent_nothing(links in prop::collection::vec((0..5usize, 0..15usize, 0..15usize), 15)) {
        let define = |(own, (form, a, b)): (usize, &(usize, usize, usize))| match form {
            0 => format!("const v{own} = v{a} ?? v{b};"),
            1 => format!("function v{own}(p) {{ return p ? v{a}(p) : v{b}(v{own}); }}"),
            2 => format!("class v{own} extends v{a} {{ next = new v{b}().next; }}"),
            3 => format!("const v{own} = {{ ...v{a}, next: v{b}.next }};"),
            _ => format!("let v{own}: typeof v{a} = [...v{b}];"),
        };
        let definitions: String = links.iter().enumerate().map(define).collect();
        let probes: String = (0..15).map(|own| format!("v{own}.next.probe(); v{own}().probe(); v{own}[0].probe();")).collect();
        let held = probed(&[("a.ts", &format!("import {{ S }} from 'sdk'; {definitions}{probes}"))]);
        prop_assert_eq!(held.len(), 45);
        prop_assert!(held.iter().all(|values| !values.contains("sdk")));
    }
}
