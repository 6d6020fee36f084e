use proptest::prelude::*;

use super::*;
use crate::edit;
use crate::workspace::{File, Workspace};

fn with_project<T>(files: &[(&str, &str)], check: impl FnOnce(&Project) -> T) -> T {
    let (_folder, workspace) = Workspace::of(files);
    let files: Vec<&File> = workspace.files().iter().collect();
    let sources = Sources::new(&files);
    check(&Project::new(&sources, &["sdk"], (0..files.len()).collect()))
}

/// The external path of each expression that is followed by `.probe`.
fn probed(files: &[(&str, &str)]) -> Vec<String> {
    with_project(files, |project| {
        let probes = (0..files.len()).flat_map(|file| project.module(file).unwrap().attributes_named("probe"));
        probes.map(|probe| project.external(&project.value(probe.object().unwrap())).unwrap_or_default()).collect()
    })
}

#[test]
fn a_value_is_followed_through_aliases_files_fields_and_arguments() {
    let files = [
        ("app/__init__.py", "from .core import Thing as Renamed"),
        ("app/core.py", "import sdk.server as s\nThing = s.Server"),
        ("app/handlers.py", "def register(server):\n    server.probe"),
        (
            "app/main.py",
            "from app import Renamed, handlers\nclass App:\n    def __init__(self):\n        self.server = None\n        \
             self.server = Renamed('a')\n    def run(self):\n        handlers.register(self.server)\n",
        ),
    ];
    assert_eq!(probed(&files), ["sdk.server.Server()"]);
}

#[test]
fn annotations_elements_and_bases_give_types() {
    let source = "from sdk import Tool\nclass Mine(Tool): ...\nasync def f(a: list[Tool] | None, b: 'Mine', c):\n    \
        [t.probe for t in a]\n    b.probe\n    (await b.load()).items[0].probe\n    c.probe";
    assert_eq!(probed(&[("a.py", source)]), ["sdk.Tool()", "sdk.Tool()", "sdk.Tool().load().items[]", ""]);
}

#[test]
fn a_nearer_binding_hides_the_import() {
    let source = "from sdk import Tool\ndef f(Tool): Tool.probe\nclass A:\n    Tool = 1\n    def g(self): Tool.probe";
    assert_eq!(probed(&[("a.py", source)]), ["", "sdk.Tool"]);
}

#[test]
fn cycles_end() {
    let files = [("a.py", "from b import x\nclass C(C): ...\nx.probe\nC().probe"), ("b.py", "from a import x")];
    assert_eq!(probed(&files), ["", ""]);
}

#[test]
fn classes_that_share_bases_end() {
    let classes: String = (1..40).map(|n| format!("class C{n}(C{0}, C{0}, C{0}): ...\n", n - 1)).collect();
    assert_eq!(probed(&[("a.py", &format!("class C0: ...\n{classes}C39().missing.probe\nC39.probe"))]), ["", ""]);
}

#[test]
fn imports_are_found_without_parsing() {
    let text = "import a.b, c as d\n  from e.f import g\n# import h\nx = 'from here we import i'\ntry: import j";
    assert_eq!(imported_packages(text).collect::<Vec<_>>(), ["a", "c", "e", "j"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_name_is_found_exactly_when_wildcard_imports_lead_to_it(
        imports in prop::collection::vec(prop::collection::vec(0..8usize, 0..4), 8),
    ) {
        let text = |(index, targets): (usize, &Vec<usize>)| {
            // A module that imports its own name means a library.
            let lines: String = targets.iter().filter(|&&target| target != index).map(|target| format!("from m{target} import *\n")).collect();
            let definition = if index == 0 { "from sdk import Thing\n" } else { "" };
            (format!("m{index}.py"), format!("{lines}{definition}Thing.probe\nMissing.probe\n"))
        };
        let files: Vec<(String, String)> = imports.iter().enumerate().map(text).collect();
        let mut reaches = [true, false, false, false, false, false, false, false];
        for _ in 0..8 {
            for (index, targets) in imports.iter().enumerate() {
                reaches[index] |= targets.iter().any(|&target| reaches[target]);
            }
        }
        let expected: Vec<&str> = reaches.iter().flat_map(|&found| [if found { "sdk.Thing" } else { "" }, ""]).collect();
        let files: Vec<(&str, &str)> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
        prop_assert_eq!(probed(&files), expected);
    }

    #[test]
    fn a_value_survives_any_chain_of_indirections(steps in prop::collection::vec(0..5usize, 1..5)) {
        let mut source = "from sdk import Thing\nv0 = Thing()\n".to_owned();
        for (from, step) in steps.iter().enumerate() {
            let to = from + 1;
            source += &match step {
                0 => format!("v{to} = v{from}\n"),
                1 => format!("def f{to}(given): return given\nv{to} = f{to}(v{from})\n"),
                2 => format!("class C{to}:\n    def __init__(self): self.held = v{from}\nv{to} = C{to}().held\n"),
                3 => format!("for v{to} in [v{from}]: ...\n"),
                _ => format!("v{to} = v{from} or None\n"),
            };
        }
        prop_assert_eq!(probed(&[("a.py", &format!("{source}v{}.probe", steps.len()))]), ["sdk.Thing()"]);
    }

    #[test]
    fn deleting_arguments_leaves_the_others_in_a_valid_call(
        items in prop::collection::vec((any::<bool>(), "(, |,|,\n    |,  # note\n    )"), 1..5),
        last in "(|,|,\n|\n)",
    ) {
        let gap = |index: usize| if index + 1 == items.len() { &last } else { &items[index].1 };
        let source = format!("f({})", (0..items.len()).map(|index| format!("a{index}{}", gap(index))).collect::<String>());
        let arguments = |project: &Project| {
            let module = project.module(0).unwrap();
            assert!(module.errors().is_empty(), "{}", module.root.source.text);
            let call = Call::new(module.calls_of("f")[0]).unwrap();
            let unwanted: Vec<Node> = call.arguments.iter().zip(&items).filter(|(_, it)| it.0).map(|(a, _)| *a).collect();
            let names: Vec<String> = call.arguments.iter().map(|argument| argument.text().to_owned()).collect();
            (names, delete_items(&call.arguments, &unwanted))
        };
        let edited = edit::apply(&source, with_project(&[("a.py", &source)], arguments).1).unwrap();
        let kept: Vec<String> = (0..items.len()).filter(|&index| !items[index].0).map(|index| format!("a{index}")).collect();
        prop_assert_eq!(with_project(&[("a.py", &edited)], arguments).0, kept);
    }
}
