use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const TS: &str = "import { McpError } from \"@modelcontextprotocol/sdk/types.js\";\n";
const PY: &str = "from mcp import ErrorData, McpError\n";
const GO: &str = "package p\nimport \"github.com/modelcontextprotocol/go-sdk/jsonrpc\"\n";

/// For each site of the first file, its new digits or its finding's message.
fn outcomes(files: &[(&str, &str)]) -> Vec<String> {
    let (_folder, workspace) = Workspace::of(files);
    let sites = examine(&workspace, &[workspace.file(files[0].0).unwrap()]).remove(0);
    sites.into_iter().map(|site| site.edit.map_or(site.finding.message, |edit| edit.text)).collect()
}

#[track_caller]
fn first_is(name: &str, code: &str, expected: &str) {
    let imports = [("ts", TS), ("py", PY), ("go", GO)].iter().find(|(end, _)| name.ends_with(end)).unwrap().1;
    let found = outcomes(&[(name, &format!("{imports}{code}\n"))]);
    assert!(found.first().is_some_and(|first| first.contains(expected)), "{code}\n{found:?}");
}

#[test]
fn an_error_class_shows_the_meaning_by_its_name() {
    first_is(
        "a.ts",
        "class ResourceNotFoundError extends McpError { constructor(uri) { super(-32002, uri); } }",
        "32602",
    );
    first_is("a.py", "class UnknownResource(Exception):\n    code = -32002", "32602");
    first_is("a.ts", "class HeaderMismatchError extends Error { readonly code = -32001; }", "32020");
    first_is("a.ts", "class NotReadyError extends Error { readonly code = -32002; }", "nothing shows");
}

#[test]
fn a_word_inside_another_shows_nothing() {
    let handler = "@server.read_resource()\ndef read(name):\n    if not security.get(name):\n        raise McpError(ErrorData(code=-32002))";
    first_is("a.py", handler, "nothing shows");
    first_is("a.ts", "throw new McpError(-32002, 'No resource in the shallow copy');", "32602");
}

#[test]
fn a_failed_lookup_counts_only_in_a_resource_handler() {
    let body = "(uri):\n    if uri not in notes:\n        raise McpError(ErrorData(code=-32002, message=uri))";
    first_is("a.py", &format!("@server.read_resource()\ndef read{body}"), "32602");
    first_is("a.py", &format!("@server.call_tool()\ndef call{body}"), "nothing shows");
    first_is(
        "a.py",
        &format!("@server.read_resource()\ndef read{}", body.replace("notes", "allowed")),
        "nothing shows",
    );
    first_is(
        "a.go",
        "func read(req *mcp.ReadResourceRequest) error {\n\t_, ok := notes[req.Params.URI]\n\tif !ok {\n\t\treturn &jsonrpc.Error{Code: -32002}\n\t}\n\treturn nil\n}",
        "32602",
    );
    first_is(
        "a.ts",
        "server.resource(\"n\", t, (uri) => { throw new McpError(-32002, \"Note not found\"); });",
        "32602",
    );
    first_is("a.ts", "server.tool(\"n\", () => { throw new McpError(-32002, \"Note not found\"); });", "nothing shows");
    first_is(
        "a.ts",
        "server.resource(\"n\", t, () => { throw new McpError(-32002, \"Session not found\"); });",
        "nothing shows",
    );
}

#[test]
fn a_value_that_something_else_depends_on_stays() {
    let send = "function f() { throw new McpError(C.ResourceNotFound, \"x\"); }";
    first_is("a.ts", &format!("enum C {{ ResourceNotFound = -32002, Next }}\n{send}"), "the next constant");
    first_is(
        "a.ts",
        &format!("enum C {{ ResourceNotFound = -32002 }}\n{send}\nconst name = (n) => C[n];"),
        "a.ts:4 depends",
    );
    first_is(
        "a.ts",
        &format!("const C = {{ ResourceNotFound: -32002 }};\n{send}\nif (e.code === C.ResourceNotFound) g();"),
        "a.ts:4 depends",
    );
    first_is(
        "a.ts",
        &format!("const C = {{ ResourceNotFound: -32002, InvalidParams: -32602 }} as const;\n{send}"),
        "32602",
    );
    first_is(
        "a.go",
        "const (\n\tresourceNotFound = -32002\n\tsame\n)\nvar e = jsonrpc.Error{Code: resourceNotFound}",
        "the next constant",
    );
    first_is(
        "a.ts",
        "function f() { throw new McpError(-32002, \"Resource not found\"); }\nconst status = (e) => e.code === -32002 ? 404 : 500;",
        "a.ts:3 tests",
    );
    first_is(
        "a.ts",
        "const e: E = { code: -32002, message: \"Resource not found\" };\ntype E = { code: -32002 };",
        "a.ts:3 tests",
    );
}

#[test]
fn a_client_in_the_same_file_does_not_hold_the_server_back() {
    let code = "function f() { throw new McpError(-32002, \"Resource not found\"); }\n\
        async function g(client) { try { await client.readResource(u); } catch (e) { return e.code === -32002; } }";
    let found = outcomes(&[("a.ts", &format!("{TS}{code}"))]);
    assert!(found[0] == "32602" && found[1].contains("it is received"), "{found:?}");
}

#[test]
fn a_constant_is_followed_through_the_package() {
    let constants = ("codes.py", "RESOURCE_NOT_FOUND = -32002\n");
    let server =
        format!("{PY}from codes import RESOURCE_NOT_FOUND\nraise McpError(ErrorData(code=RESOURCE_NOT_FOUND))\n");
    assert_eq!(outcomes(&[constants, ("server.py", &server)]), ["32602"]);
    let retry = ("retry.py", "import codes\nok = code != codes.RESOURCE_NOT_FOUND\n");
    assert!(outcomes(&[constants, ("server.py", &server), retry])[0].contains("retry.py:2 depends"));
    let renamed = ("other.py", "from codes import RESOURCE_NOT_FOUND as GONE\n");
    assert!(outcomes(&[constants, ("server.py", &server), renamed])[0].contains("other.py:1 depends"));
    assert!(outcomes(&[constants]).is_empty());
}

#[test]
fn a_choice_by_protocol_version_is_deliberate() {
    let code = "def f(protocol_version):\n    if protocol_version < NEW:\n        raise McpError(ErrorData(code=-32002, message=\"Resource not found\"))";
    first_is("a.py", code, "on purpose");
}

#[test]
fn another_librarys_error_is_not_ours_even_beside_the_sdk() {
    first_is(
        "a.ts",
        "import { RequestError } from \"other-rpc\";\nthrow new RequestError(-32002, \"Resource not found\");",
        "nothing shows",
    );
}

#[test]
fn a_test_without_imports_is_still_a_test() {
    first_is(
        "a.ts",
        "it(\"fails\", () => { read.mockRejectedValue(new McpError(-32002, \"Resource not found\")); });",
        "in a test",
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_edit_of_any_text_replaces_only_the_digits(
        name in prop::sample::select(&["a.ts", "a.py", "a.go"][..]),
        pieces in prop::collection::vec(
            prop::sample::select(&["-32002", "code", ":", "=", "(", ")", "{", "}", ",", "\n", " é ", "\"Resource not found\"", "Error", "if ", "\"resources/read\""][..]),
            0..30,
        ),
    ) {
        let text = pieces.concat();
        let (_folder, workspace) = Workspace::of(&[(name, &text)]);
        for edit in examine(&workspace, &[&workspace.files()[0]]).remove(0).into_iter().filter_map(|site| site.edit) {
            prop_assert_eq!((&text[edit.range], edit.text.as_str()), ("32002", "32602"));
        }
    }
}
