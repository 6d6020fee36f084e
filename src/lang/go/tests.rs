use proptest::prelude::*;

use super::*;
use crate::edit::{Edit, apply};
use crate::workspace::Workspace;

/// Runs `inspect` on the first file, in a module called `m`.
fn with_source<T>(files: &[(&str, &str)], inspect: impl FnOnce(Source<'_>) -> T) -> T {
    let (_folder, workspace) = Workspace::of(files);
    let in_package = workspace.files().iter().map(|file| (format!("m/{}", file.folder()), file));
    let program = Program::new(in_package.collect(), |_, _| None);
    let (_, source) = program.sources(|file| file.path() == files[0].0).next().unwrap();
    inspect(source.unwrap())
}

fn mentions<'p>(source: Source<'p>, name: &str) -> Vec<Node<'p>> {
    source.mentions().filter(|(found, _)| *found == name).map(|(_, code)| code).collect()
}

/// The owner of each `.X` in the body of a function.
fn owners(body: &str) -> Vec<String> {
    let main = format!(
        "package p\nimport (\n\"x.io/sdk\"\n\"m/lib\"\n\"sync\"\n)\nfunc f(r *sdk.Req, o own) {{\n{body}\n}}\n"
    );
    let beside = "package p\nimport s \"x.io/sdk\"\ntype own struct{ X int; inner s.Req }\ntype alias = s.Req\n\
                  func (o own) pair() (n, m int, r []s.Req) { return }\ntype loop struct{ *loop }\n";
    let lib = "package lib\nimport (\n\"sync\"\n\"x.io/sdk\"\n)\ntype Wrapper struct { sync.Mutex; *sdk.Req }\nfunc New() *Wrapper\n";
    with_source(&[("a.go", &main), ("b.go", beside), ("lib/lib.go", lib)], |source| {
        let show = |code: &Node<'_>| match code.owner() {
            Some(Type::Foreign(symbol)) => format!("{}.{}", symbol.package, symbol.name),
            Some(Type::Own(_)) => "own".to_owned(),
            None => "?".to_owned(),
        };
        mentions(source, "X").iter().map(show).collect()
    })
}

#[test]
fn a_name_is_followed_to_its_import_unless_shadowed() {
    let text = "package p\nimport sdk \"x.io/mcp/v2\"\nfunc a() { sdk.X(); sdk := sdk.X(); sdk.X() }\n\
                func b(sdk sdk.X) { sdk.X() }\nfunc c() { if sdk := 1; true { sdk.X() }; for _, sdk := range sdk.X { sdk.X() }; sdk.X() }\n";
    let imported = with_source(&[("a.go", text)], |source| {
        let mut found = mentions(source, "X");
        found.sort_by_key(|code| code.start());
        found.iter().map(|code| code.symbol().is_some()).collect::<Vec<_>>()
    });
    assert_eq!(imported, [true, true, false, true, false, false, true, false, true]);
}

#[test]
fn types_are_followed_through_variables_fields_calls_and_files() {
    for body in [
        "r.X()",
        "copy := *r\n_ = copy.X",
        "_ = o.inner.X",
        "var a alias\n_ = a.X",
        "_, _, all := o.pair()\nfor _, one := range all { _ = one.X }",
        "_ = lib.New().X",
        "v, ok := any(r).(*sdk.Req)\n_ = v.X",
        "_ = []sdk.Req{{X: 1}}",
        "for _, tt := range []struct{ req sdk.Req }{} { _ = tt.req.X }",
    ] {
        assert_eq!(owners(body), ["x.io/sdk.Req"], "{body}");
    }
}

#[test]
fn lookalikes_and_unknowns_are_told_apart() {
    assert_eq!(owners("_ = o.X\n{ r := own{}; _ = r.X }"), ["own", "own"]);
    assert_eq!(owners("_ = sync.Other().X"), ["sync."]);
    assert_eq!(owners("_ = missing().X\nvar l loop\n_ = l.X"), ["?", "?"]);
}

fn with_import(imports: &str, path: &str) -> String {
    let text = format!("package p\n\n{imports}\n\nvar _ = old.X\n");
    with_source(&[("a.go", &text)], |source| {
        let (mut changes, reference) = (ImportChanges::default(), mentions(source, "X")[0]);
        changes.qualifier(reference, path).unwrap();
        changes.release(reference);
        let result = apply(&text, changes.edits(source)).unwrap();
        result["package p\n\n".len()..].replace("\n\nvar _ = old.X\n", "")
    })
}

#[test]
fn imports_stay_sorted_and_grouped() {
    let both = "import (\n\t\"log\"\n\t\"os\"\n\n\t\"x.io/old\"\n)";
    assert_eq!(with_import(both, "net/http"), "import (\n\t\"log\"\n\t\"net/http\"\n\t\"os\"\n)");
    assert_eq!(with_import(both, "x.io/old/test"), "import (\n\t\"log\"\n\t\"os\"\n\n\t\"x.io/old/test\"\n)");
    assert_eq!(with_import("import (\n\t\"x.io/a\"\n)", "os"), "import (\n\t\"os\"\n\n\t\"x.io/a\"\n)");
    assert_eq!(with_import("import \"log\"", "os"), "import \"log\"\nimport \"os\"");
    assert_eq!(with_import("import \"x.io/old\"", "os"), "import \"os\"");
}

#[test]
fn a_taken_name_is_not_imported() {
    let text = "package p\nfunc f(http int) { a.X() }\n";
    let qualifier = |source: Source<'_>| ImportChanges::default().qualifier(mentions(source, "X")[0], "net/http");
    assert_eq!(with_source(&[("a.go", text)], qualifier), None);
}

#[test]
fn comments_are_lined_up_again() {
    let text = "package p\n\nfunc f() {\n\ta.X(\"é\") // one\n\tb()      // two\n\n\tc()   // apart\n}\n";
    let result = with_source(&[("a.go", text)], |source| {
        let mut edits = vec![Edit::replace(mentions(source, "X")[0].range(), "longer")];
        edits.extend(realign_comments(source, &edits));
        apply(text, edits).unwrap()
    });
    assert_eq!(
        result,
        "package p\n\nfunc f() {\n\tlonger(\"é\") // one\n\tb()         // two\n\n\tc()   // apart\n}\n"
    );
}

#[test]
fn only_real_syntax_errors_count() {
    let has_error = |text| with_source(&[("a.go", text)], |source| source.syntax_error().is_some());
    assert!(has_error("package p\nfunc f() { if {\n"));
    assert!(!has_error("package p\nvar n = new(42)\nvar s = new(f(1))\n"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn circular_and_broken_declarations_end_in_an_answer(
        parts in "((var|type|func) [abc] ?(=|\\(\\)|struct\\{[abc];[abc]\\})? ?[*&]?[abc](\\.[abc]|\\(\\))?\n){1,8}",
    ) {
        let text = format!("package p\n{parts}var _ = a.b.c().X\n");
        let foreign = with_source(&[("a.go", &text)], |source| {
            mentions(source, "X").iter().any(|code| matches!(code.origin().owner(), Some(Type::Foreign(_))))
        });
        prop_assert!(!foreign);
    }
}
