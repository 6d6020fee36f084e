use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn is_broken(language: Language, text: &str) -> bool {
    !syntax_errors(language, parse(language, text).unwrap().root_node(), text).is_empty()
}

#[test]
fn every_example_needs_its_stand_in_and_parses_with_it() {
    for (language, start) in [(Language::Tsx, ""), (Language::Python, ""), (Language::Go, "package a\n")] {
        for example in forms_of(language).iter().flat_map(|form| &form.examples) {
            let text = format!("{start}{example}\n");
            let deadline = Instant::now() + crate::syntax::TIME_LIMIT;
            assert!(run_parser(language, text.as_bytes(), None, deadline).unwrap().root_node().has_error(), "{text}");
            assert!(!is_broken(language, &text), "{text}");
        }
    }
}

#[test]
fn valid_forms_that_no_pattern_describes() {
    for (language, text) in [
        (Language::TypeScript, "const a = await prisma.$queryRaw<User[]>`SELECT 1`;\n"),
        (Language::TypeScript, "const a = sql<{\n  id: number\n}[]>`select ${b}`;\n"),
        (Language::Python, "def f():\n    a = (1 + # one\n# two\n2)\n    return a\n"),
        (Language::Python, "def f():\n    a = (b.\nc)\n    return a\n"),
        (Language::Go, "package a\ntype F func(a int) error"),
    ] {
        assert!(!is_broken(language, text), "{text}");
    }
}

#[test]
fn an_error_is_an_error_even_beside_a_known_form() {
    for (language, text) in [
        (Language::Python, "def tool(app:\n    app.tool(((\n"),
        (Language::Python, "def f():\n    a = (1 +\n    return a\n"),
        (Language::Python, "def f[T = int](a = = 2): pass\n"),
        (Language::Python, "lazy = = 2\n"),
        (Language::TypeScript, "const a = ; // using unique ids\n"),
        (Language::TypeScript, "const a = await import('a') b;\n"),
        (Language::TypeScript, "interface A { abstract: string, b: = }\n"),
        (Language::Tsx, "function f( {\n}\nconst a = 1;\n"),
        (Language::Tsx, "const a = & 1;\n"),
        (Language::Go, "package a\nvar a = = make([]int, 1)\n"),
        (Language::Go, "package a\nvar a = new(42) +"),
    ] {
        assert!(is_broken(language, text), "{text}");
    }
}

#[test]
fn the_tree_reads_the_real_names() {
    let text = "interface Paper { abstract: Summary }\nserver.tool('a');\n";
    let tree = parse(Language::TypeScript, text).unwrap();
    let names = tree.root_node().descendants().filter(|node| node.kind().ends_with("identifier"));
    assert_eq!(
        names.map(|node| node.text(text)).collect::<Vec<_>>(),
        ["Paper", "abstract", "Summary", "server", "tool"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_node_lies_on_characters_of_the_real_text(
        text in r#"(import\('é'\)|\.Bé|abstract|using |lazy +import|new\(|def f\[|func \(\) é\[|[é&:=<>*#()\[\]{}`\n ]){0,14}"#,
    ) {
        for language in [Language::Tsx, Language::Python, Language::Go] {
            let tree = parse(language, &text).unwrap();
            prop_assert!(tree.root_node().descendants().all(|node| text.get(node.byte_range()).is_some()));
        }
    }
}
