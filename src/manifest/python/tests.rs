use proptest::prelude::*;

use super::*;
use crate::edit;

const FORMATS: [Format; 7] = [
    Format::Pyproject,
    Format::SetupPy,
    Format::SetupCfg,
    Format::Pipfile,
    Format::Requirements,
    Format::CondaEnvironment,
    Format::Script,
];

fn sdk(format: Format, text: &str) -> Vec<Requirement> {
    format.read(text).unwrap().requirements.into_iter().filter(|found| found.name.text == "mcp").collect()
}

/// Raises each `mcp` requirement, and declares `httpx` beside the first.
fn raised(format: Format, text: &str) -> String {
    let found = sdk(format, text);
    let mut edits: Vec<_> = found.iter().map(|requirement| requirement.with_range(">=2.1,<3")).collect();
    edits.extend(found[0].neighbour(text, "httpx", ">=0.27"));
    edit::apply(text, edits).unwrap()
}

#[test]
fn every_form_keeps_its_extras_markers_and_comments() {
    let cases = [
        (
            Format::Pyproject,
            "[project]\nkeywords = [\"mcp\"]\ndependencies = [\n  \"MCP[cli] (>=1.26,<2) ; os_name == 'nt'\", # sdk\n  \"mcp-proxy\",\n]\n[dependency-groups]\ndev = ['mcp', {include-group = \"x\"}]\n",
            "[project]\nkeywords = [\"mcp\"]\ndependencies = [\n  \"MCP[cli] (>=2.1,<3) ; os_name == 'nt'\", # sdk\n  \"httpx>=0.27\",\n  \"mcp-proxy\",\n]\n[dependency-groups]\ndev = ['mcp>=2.1,<3', {include-group = \"x\"}]\n",
        ),
        (
            Format::Pyproject,
            "[tool.poetry.dependencies]\nmcp = {extras = [\"cli\"], version = \"^1.17\"} # sdk\n",
            "[tool.poetry.dependencies]\nmcp = {extras = [\"cli\"], version = \">=2.1,<3\"} # sdk\nhttpx = \">=0.27\"\n",
        ),
        (
            Format::Pyproject,
            "[tool.poetry.dependencies]\npython = \"^3.10\"\n[tool.poetry.dependencies.mcp]\nversion = \"1.9\"\n",
            "[tool.poetry.dependencies]\npython = \"^3.10\"\nhttpx = \">=0.27\"\n[tool.poetry.dependencies.mcp]\nversion = \">=2.1,<3\"\n",
        ),
        (Format::Pipfile, "[packages]\nmcp = \"*\"", "[packages]\nmcp = \">=2.1,<3\"\nhttpx = \">=0.27\""),
        (Format::Requirements, "# mcp\nmcp \\\n  ==1.9  # sdk\n", "# mcp\nmcp \\\n  >=2.1,<3  # sdk\nhttpx>=0.27\n"),
        (Format::Requirements, "mcp", "mcp>=2.1,<3\nhttpx>=0.27"),
        (Format::CondaEnvironment, "  - pip:\n    - mcp<2\n", "  - pip:\n    - mcp>=2.1,<3\n    - httpx>=0.27\n"),
        (
            Format::SetupPy,
            "setup(keywords=['mcp'], install_requires=['mcp>=1'], extras_require={'mcp': []})",
            "setup(keywords=['mcp'], install_requires=['httpx>=0.27', 'mcp>=2.1,<3'], extras_require={'mcp': []})",
        ),
        (
            Format::SetupCfg,
            "[metadata]\nkeywords = mcp\n[options]\ninstall_requires =\n    mcp~=1.9\n",
            "[metadata]\nkeywords = mcp\n[options]\ninstall_requires =\n    mcp>=2.1,<3\n    httpx>=0.27\n",
        ),
        (
            Format::Script,
            "#!é\n# /// script\n# dependencies = [\n#   \"mcp\"\n# ]\n# ///\nimport mcp\n",
            "#!é\n# /// script\n# dependencies = [\n#   \"httpx>=0.27\",\n#   \"mcp>=2.1,<3\"\n# ]\n# ///\nimport mcp\n",
        ),
    ];
    for (format, before, after) in cases {
        assert_eq!(raised(format, before), after);
    }
}

#[test]
fn a_fork_has_no_range() {
    let forks = [
        (Format::Requirements, "mcp @ git+https://example.com/sdk@v1.8.0"),
        (Format::Requirements, "-e git+https://example.com/sdk#egg=mcp[cli]"),
        (Format::Pyproject, "[project]\ndependencies = ['mcp']\n[tool.uv.sources]\nmcp = {git = 'x'}"),
        (Format::Pyproject, "[tool.poetry.dependencies]\nmcp = {path = '../sdk'}"),
    ];
    for (format, text) in forks {
        assert_eq!(sdk(format, text)[0].versions, None, "{text}");
    }
}

#[test]
fn ranges_have_the_right_ends() {
    let ends = |text| Versions::parse(text).map(|range| (range.low.to_string(), range.high.map(|v| v.to_string())));
    let cases = [
        ("", "0", None),
        (">= 1.2, != 1.5", "1.2", None),
        ("<2,>=1.2", "1.2", Some("2")),
        (">=1.2 <2", "1.2", Some("2")),
        ("==1.13.1", "1.13.1", Some("1.13.2")),
        ("==1.*", "1", Some("2")),
        ("~=1.9", "1.9", Some("2")),
        ("~=1.9.1", "1.9.1", Some("1.10")),
        ("^0.9", "0.9", Some("0.10")),
        ("^1.9 || ^2", "1.9", Some("3")),
        (">=2.0.0b1", "2", None),
    ];
    for (text, low, high) in cases {
        assert_eq!(ends(text), Some((low.to_owned(), high.map(str::to_owned))), "{text}");
    }
    assert_eq!(ends("latest"), None);
}

#[test]
fn a_cap_keeps_the_lower_bound() {
    for (before, after) in [("mcp", "mcp<2"), ("mcp>=1.2", "mcp>=1.2,<2"), ("mcp<3,>=1.2", "mcp>=1.2,<2")] {
        let cap = sdk(Format::Requirements, before)[0].capped_below(2);
        assert_eq!(edit::apply(before, vec![cap]).unwrap(), after);
    }
}

#[test]
fn lock_files_give_versions_and_dependents() {
    let uv = "[[package]]\nname = \"bridge\"\nversion = \"1\"\ndependencies = [\n    { name = \"mcp\" },\n]\n\n\
        [[package]]\nname = \"mcp\"\nversion = \"1.9.4\"\n";
    assert_eq!(lock::Locked::new(uv.to_owned()).version("mcp").as_deref(), Some("1.9.4"));
    assert_eq!(lock::Locked::new(uv.to_owned()).requires("bridge", "mcp"), Some(true));
    assert_eq!(lock::Locked::new(uv.to_owned()).requires("mcp", "fastmcp"), Some(false));
    assert_eq!(lock::Locked::new(uv.to_owned()).requires("absent", "mcp"), None);
    assert_eq!(
        lock::Locked::new(r#"{"default": {"mcp": {"version": "==1.2.0"}}}"#.to_owned()).version("mcp").as_deref(),
        Some("1.2.0")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read_and_edited_without_a_panic(
        text in r#"(mcp|install_requires ?=|- |\[options\]\n|egg=|[\[\]()'"\\#;,=<>@ \n1.é])*"#,
    ) {
        for format in FORMATS {
            for requirement in format.read(&text).map(|manifest| manifest.requirements).unwrap_or_default() {
                prop_assert!(edit::apply(&text, vec![requirement.capped_below(2)]).is_ok());
                requirement.neighbour(&text, "httpx", "");
            }
        }
    }
}
