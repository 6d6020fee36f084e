use super::*;
use crate::edit;

/// The file after its pins are raised, and how many are left to a person.
fn raised(path: &str, text: &str, ecosystem: Ecosystem, floor: &str) -> (String, usize) {
    let (_folder, workspace) = Workspace::of(&[(path, text), ("app/nested/go.mod", "")]);
    let mut draft = Draft::default();
    raise_runtime(&workspace, "app", ecosystem, floor, &mut draft);
    let left = draft.findings().filter(|finding| !finding.autofix).count();
    (edit::apply(text, draft.edits_of(path).to_vec()).unwrap(), left)
}

const GO: (Ecosystem, &str) = (Ecosystem::Go, "1.25.5");
const NODE: (Ecosystem, &str) = (Ecosystem::Npm, "20");
const PYTHON: (Ecosystem, &str) = (Ecosystem::Pypi, "3.10");
const WORKFLOW: &str = "app/.github/workflows/ci.yml";

#[test]
fn a_plain_pin_is_raised() {
    for ((ecosystem, floor), path, before, after) in [
        (
            GO,
            "app/Dockerfile",
            "FROM docker.io/golang:1.24.3-alpine AS b\n",
            "FROM docker.io/golang:1.25.5-alpine AS b\n",
        ),
        (
            GO,
            "app/Dockerfile",
            "ARG GO_VERSION=1.23\nFROM golang:${GO_VERSION}\n",
            "ARG GO_VERSION=1.25\nFROM golang:${GO_VERSION}\n",
        ),
        (GO, WORKFLOW, "go-version: '1.23.x'\n", "go-version: '1.25.x'\n"),
        (GO, "app/.tool-versions", "nodejs 18\ngolang 1.22.1\n", "nodejs 18\ngolang 1.25.5\n"),
        (NODE, "app/.nvmrc", "v18.19.0\n", "v20\n"),
        (NODE, "app/compose.yaml", "    image: \"node:18-slim\"\n", "    image: \"node:20-slim\"\n"),
        (PYTHON, WORKFLOW, "python-version: 3.9 # é\n", "python-version: \"3.10\" # é\n"),
        (PYTHON, WORKFLOW, "python-version: \"3.9\"\n", "python-version: \"3.10\"\n"),
        (PYTHON, "app/.python-version", "3.9.18", "3.10"),
    ] {
        assert_eq!(raised(path, before, ecosystem, floor), (after.to_owned(), 0));
    }
}

#[test]
fn a_pin_that_takes_a_choice_is_only_named() {
    for ((ecosystem, floor), path, text) in [
        (GO, "app/Dockerfile", "FROM golang:1.23-bullseye\n"),
        (GO, "app/Dockerfile", "FROM golang:1.23@sha256:00\n"),
        (GO, "app/Dockerfile", "ARG GO_VERSION=1.23\nFROM golang:${GO_VERSION}-alpine3.19\n"),
        (GO, "app/Dockerfile", "ENV GO_VERSION=1.23.1\nADD https://example.com/go${GO_VERSION}.tgz .\n"),
        (GO, ".github/workflows/ci.yml", "go-version: 1.23\n"),
        (NODE, WORKFLOW, "node-version: [18.x, 20.x]\n"),
        (PYTHON, WORKFLOW, "python-version:\n  - \"3.9\"\n  - \"3.12\"\n"),
    ] {
        assert_eq!(raised(path, text, ecosystem, floor), (text.to_owned(), 1));
    }
}

#[test]
fn lookalikes_and_new_enough_pins_stay() {
    for ((ecosystem, floor), path, text) in [
        (GO, "app/Dockerfile", "FROM golang:1.25-alpine\n# FROM golang:1.21\nFROM nginx:1.21\nFROM golang:1\n"),
        (GO, WORKFLOW, "go-version-file: go.mod\ngo-version: '>=1.21'\ncargo-version: 1.20\n"),
        (GO, "app/nested/Dockerfile", "FROM golang:1.21\n"),
        (GO, "app/dockerfile.md", "FROM golang:1.21\n"),
        (NODE, "app/compose.yml", "node: 2\nimage: redis-node:10\nurl: http://node:3000\nuser: node:1000\n"),
        (PYTHON, WORKFLOW, "python-version: 3.x\nrun: python -m pytest\n"),
    ] {
        assert_eq!(raised(path, text, ecosystem, floor), (text.to_owned(), 0));
    }
}

#[test]
fn a_test_that_spells_out_an_allow_list_follows_it_in_every_language() {
    let go = "package p\nimport \"github.com/mark3labs/mcp-go/server\"\n\
        func f() { server.NewStreamableHTTPServer(s)\nh.Set(\"Access-Control-Allow-Headers\", \"A, Mcp-Session-Id\") }\n";
    let script = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';\n\
        import { StreamableHTTPServerTransport as T } from '@modelcontextprotocol/sdk/server/streamableHttp.js';\n\
        app.use(cors({ allowedHeaders: ['A', 'Mcp-Session-Id'] }));\n\
        app.post('/mcp', async (req, res) => {\nconst t = new T({ sessionIdGenerator: undefined });\n\
        await new McpServer(info).connect(t);\nawait t.handleRequest(req, res, req.body);\n});\n";
    let python = "from mcp.server.fastmcp import FastMCP\nh = {'Access-Control-Allow-Headers': 'A, Mcp-Session-Id'}\n";
    let test = "// \"Allow-Headers\") != \"A, Mcp-Session-Id, X\"\n\n// \"Expose-Headers\") != \"A, Mcp-Session-Id\"\n";
    for files in [
        [
            ("go.mod", "module m\n\ngo 1.26\n\nrequire github.com/mark3labs/mcp-go v0.44.0\n"),
            ("a.go", go),
            ("a_test.go", test),
        ],
        [
            ("package.json", r#"{"dependencies": {"@modelcontextprotocol/sdk": "^1.26.0"}}"#),
            ("a.mjs", script),
            ("a.test.mjs", test),
        ],
        [("requirements.txt", "mcp<2\n"), ("a.py", python), ("test_a.py", &test.replace("//", "#"))],
    ] {
        let patched = crate::patch::harness::patch(&files);
        patched.assert_has(files[2].0, "Mcp-Method, Mcp-Name, X\"");
        patched.assert_has(files[2].0, "!= \"A, Mcp-Session-Id\"\n");
    }
}
